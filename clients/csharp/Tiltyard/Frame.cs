namespace Tiltyard
{
    /// <summary>One event of the game, for the client to animate.</summary>
    public sealed class Frame
    {
        internal Frame(JsonValue data, JsonValue view)
        {
            Data = data;
            View = view;
        }

        /// <summary>The server's type of frame, or "snapshot": redraw everything from View.</summary>
        public string Type => Data["type"].Text;

        public JsonValue Data { get; }

        /// <summary>The view just after this frame.</summary>
        public JsonValue View { get; }
    }
}
