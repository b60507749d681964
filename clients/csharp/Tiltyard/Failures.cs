using System;

namespace Tiltyard
{
    /// <summary>The server said no.</summary>
    public sealed class Refusal : Exception
    {
        public Refusal(string code, string message) : base(message) { Code = code; }

        internal Refusal(JsonValue error) : this(error["code"].Text, error["message"].Text) { }

        public string Code { get; }

        /// <summary>The same request should be sent again.</summary>
        public bool IsTransient => Code == "busy" || Code == "unavailable";
    }

    /// <summary>The connection is over for good: closed, replaced by a newer one, or out of patience.</summary>
    public sealed class Disconnected : Exception
    {
        public Disconnected(string message) : base(message) { }
    }

    /// <summary>A replica cannot be trusted until the next snapshot.</summary>
    public sealed class OutOfStep : Exception
    {
        public OutOfStep(string message) : base(message) { }
    }
}
