using System.Collections.Generic;
using Tiltyard.Protocol;

namespace Tiltyard
{
    /// <summary>A viewer's copy of a run, checked against every hash. It uses no network and no thread.</summary>
    public class Replica
    {
        readonly List<Queue<Frame>> frameQueues = new List<Queue<Frame>>();

        public View View { get; private set; } = new View(JsonValue.EmptyObject);

        /// <summary>The last snapshot or resolution.</summary>
        public JsonValue Head { get; private set; } = JsonValue.EmptyObject.With("sequence", 0);

        public string SeatId { get; private set; }
        public string Revision { get; private set; }

        public long Sequence => Head["sequence"].Integer;

        /// <summary>Null unless the game waits for this seat.</summary>
        public Prompt Prompt => Head["prompt"].Exists ? new Prompt(Head["prompt"]) : null;

        /// <summary>Empty unless the game waits for this seat.</summary>
        public IReadOnlyList<LegalAction> LegalActions => new Prompt(Head["prompt"]).LegalActions;

        /// <summary>The live numbers of View. Empty unless asked for, and while missed resolutions arrive.</summary>
        public Numbers Numbers => new Numbers(Head["numbers"].Exists ? Head["numbers"] : JsonValue.EmptyObject);

        /// <summary>A queue that gets every frame from now on, once and in order. Empty it at your own pace.</summary>
        public Queue<Frame> Follow()
        {
            var queue = new Queue<Frame>();
            frameQueues.Add(queue);
            return queue;
        }

        public void Unfollow(Queue<Frame> queue) => frameQueues.Remove(queue);

        /// <summary>Takes a whole snapshot or resolution. Returns false if it was already applied.</summary>
        /// <exception cref="OutOfStep">It has a gap or a wrong hash, and nothing was changed.</exception>
        public bool Apply(JsonValue update)
        {
            var isSnapshot = update["kind"] == "snapshot";
            var sequence = update["sequence"].Integer;
            if (!isSnapshot && sequence <= Sequence) return false;
            if (!isSnapshot && sequence != Sequence + 1)
                throw new OutOfStep($"sequence {sequence} followed {Sequence}");

            var view = isSnapshot ? update["view"] : View;
            var frames = new List<Frame>();
            if (isSnapshot) frames.Add(new Frame(JsonValue.EmptyObject.With("type", "snapshot"), view));
            foreach (var frame in update["frames"].Items)
            {
                if (frame["patch"].Exists) view = view.Patched(frame["patch"]);
                frames.Add(new Frame(frame, view));
            }
            if (Canonical.Hash(view) != update[isSnapshot ? "hash" : "finalHash"].Text)
                throw new OutOfStep($"the view at sequence {sequence} has the wrong hash");

            View = new View(view);
            Head = update;
            if (isSnapshot) SeatId = update["seatId"].Text;
            Revision = update["revision"].Text ?? Revision;
            foreach (var queue in frameQueues) frames.ForEach(queue.Enqueue);
            return true;
        }
    }
}
