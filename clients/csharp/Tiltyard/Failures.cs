using System;

namespace Tiltyard
{
    /// <summary>The server refused a request or a command.</summary>
    public sealed class Refusal : Exception
    {
        public Refusal(string code, string message) : base(message) { Code = code; }

        internal Refusal(JsonValue error) : this(error["code"].Text, error["message"].Text) { }

        public string Code { get; }

        /// <summary>The same request should be sent again.</summary>
        public bool IsTransient => Code == "busy" || Code == "unavailable";
    }

    /// <summary>The connection has ended: it was closed or replaced, or the server stayed away.</summary>
    public sealed class Disconnected : Exception
    {
        public Disconnected(string message) : base(message) { }
    }

    /// <summary>An update has a gap or a wrong hash. The replica needs a new snapshot.</summary>
    public sealed class OutOfStep : Exception
    {
        public OutOfStep(string message) : base(message) { }
    }
}
