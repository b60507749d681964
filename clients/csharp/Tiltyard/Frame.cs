using Tiltyard.Protocol;

namespace Tiltyard
{
    /// <summary>One event of the game, for the client to animate.</summary>
    public sealed class Frame
    {
        internal Frame(JsonValue data, JsonValue view)
        {
            Data = FrameData.Read(data);
            View = new View(view);
        }

        /// <summary>The server's type of frame, or "snapshot": redraw everything from View.</summary>
        public string Type => Data.Type;

        /// <summary>It has the class of its type, such as ResourceChanged.</summary>
        public FrameData Data { get; }

        /// <summary>The view just after this frame.</summary>
        public View View { get; }
    }
}
