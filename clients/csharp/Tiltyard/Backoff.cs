using System;

namespace Tiltyard
{
    /// <summary>Waits that double, with jitter so that a restarted server's clients do not return at once.</summary>
    sealed class Backoff
    {
        const double FirstSeconds = 0.05, LongestSeconds = 2;

        double delay = FirstSeconds;

        public double Due { get; private set; }

        public void Wait(double now)
        {
            // Some runtimes seed Random from the time, which is the same for clients that were dropped together.
            var chance = new Random(Guid.NewGuid().GetHashCode()).NextDouble();
            Due = now + delay * (1 + chance) / 2;
            delay = Math.Min(delay * 2, LongestSeconds);
        }
    }
}
