using System;

namespace Tiltyard
{
    /// <summary>Exponential backoff, with jitter so that clients do not all reconnect at the same moment.</summary>
    sealed class Backoff
    {
        public const double MinSeconds = 0.05, MaxSeconds = 2;

        double delay = MinSeconds;

        public double NextAttemptAt { get; private set; }

        public void Schedule(double now) => NextAttemptAt = now + NextDelay();

        public double NextDelay()
        {
            // Some runtimes seed Random from the time, which is the same for clients that were dropped together.
            var jitter = new Random(Guid.NewGuid().GetHashCode()).NextDouble();
            var seconds = delay * (1 + jitter) / 2;
            delay = Math.Min(delay * 2, MaxSeconds);
            return seconds;
        }
    }
}
