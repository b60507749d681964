using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Tiltyard
{
    /// <summary>
    /// One viewer's socket. It reconnects and resumes by itself, and sends unanswered commands again.
    /// Use it from one thread: its state changes, its events fire and its tasks complete only inside Poll.
    /// </summary>
    public sealed class Connection : Replica, IDisposable
    {
        const int MaxCommandBytes = 64 * 1024;
        // A longer gap between polls is a paused game, which uses up no patience.
        const double LongestTick = 1;

        readonly Uri url;
        readonly JsonValue hello;
        readonly double patience;
        readonly Stopwatch clock = Stopwatch.StartNew();
        readonly List<Request> unanswered = new List<Request>();
        Link link;
        Backoff reconnection = new Backoff();
        bool resume;
        double lastPoll, timeAway;

        /// <param name="details">Frames carry their calculation traces.</param>
        /// <param name="patience">Seconds for which to try to reach the server.</param>
        public Connection(string url, string runId, string token, bool details = false, double patience = 60)
        {
            var server = Api.Checked(url).Substring("http".Length);
            this.url = new Uri($"ws{server}/api/v1/runs/{Uri.EscapeDataString(runId)}/ws");
            this.patience = patience;
            hello = Message("hello").With("token", token).With("details", details);
        }

        /// <summary>Every snapshot, and every resolution once and in order. View includes it already.</summary>
        public event Action<JsonValue> Updated;

        /// <summary>The link was lost, or dropped for a gap or a wrong hash. The connection will try again.</summary>
        public event Action<Exception> Interrupted;

        /// <summary>True from a snapshot until that socket is lost.</summary>
        public bool IsOnline { get; private set; }

        /// <summary>Something that was sent has no answer yet.</summary>
        public bool IsSending => unanswered.Count > 0;

        /// <summary>Why the connection is over for good, or null.</summary>
        public Exception Failure { get; private set; }

        public JsonValue PassSettings { get; private set; } = JsonValue.Null;

        /// <summary>The seats that have a socket.</summary>
        public IReadOnlyList<JsonValue> Present { get; private set; } = JsonValue.Null.Items;

        /// <summary>By seat, in a mode with a clock.</summary>
        public JsonValue Clocks { get; private set; } = JsonValue.Null;

        double Now => clock.Elapsed.TotalSeconds;

        /// <summary>Delivers what has arrived, and never waits. Call it every frame.</summary>
        /// <exception cref="Disconnected">Or Refusal: it has just failed. Later polls do nothing.</exception>
        public void Poll()
        {
            if (Failure != null) return;
            timeAway = IsOnline ? 0 : timeAway + Math.Min(Now - lastPoll, LongestTick);
            lastPoll = Now;
            if (link == null && Now >= reconnection.Due)
                link = new Link(url, resume ? hello.With("after", Sequence) : hello);
            while (link != null && link.TryTake(out var message)) Take(message);
            if (link?.Loss != null) Reconnect(link.Loss);
            if (IsOnline) Flush();
        }

        /// <summary>Blocks, and polls until the test holds. It is for bots and tools: a game calls Poll.</summary>
        public void Until(Func<bool> holds)
        {
            while (!holds())
            {
                if (Failure != null) throw Failure;
                Thread.Sleep(1);
                Poll();
            }
        }

        /// <summary>
        /// Sends a command for the view as it is now. It applies exactly once, and the task gives its resolution
        /// when View includes it; or the task fails with a Refusal.
        /// </summary>
        public Task<JsonValue> Send(string type, JsonValue payload = null)
        {
            if (Failure == null && Sequence == 0) throw new InvalidOperationException("poll until IsOnline first");
            var command = Message("command").With("commandId", Guid.NewGuid().ToString())
                .With("expectedSequence", Sequence).With("expectedStep", Head["step"])
                .With("type", type).With("payload", payload);
            // One that is far too long would close the socket each time that it was sent again.
            if (Encoding.UTF8.GetByteCount(command.ToString()) <= MaxCommandBytes) return Ask(command);
            var refusal = new Refusal("too_large", $"a command may have at most {MaxCommandBytes} bytes");
            return Task.FromException<JsonValue>(refusal);
        }

        /// <summary>Sends one of LegalActions. Whatever it leaves to choose gets the fewest, first options.</summary>
        public Task<JsonValue> Play(JsonValue action)
        {
            var payload = action["payload"];
            foreach (var choice in action["choose"].Items)
            {
                var field = choice["field"].Text;
                var fewest = choice["options"].Items.Take((int)choice["min"].Integer);
                if (payload[field].Items.Count == 0) payload = payload.With(field, JsonValue.List(fewest));
            }
            return Send(action["type"].Text, payload);
        }

        /// <summary>Has the server pass priority for this seat.</summary>
        public Task<JsonValue> SetPassing(bool whenNoResponse = false, bool untilEndOfTurn = false) =>
            Ask(Message("passSettings").With("whenNoResponse", whenNoResponse).With("untilEndOfTurn", untilEndOfTurn));

        public void Dispose() => End(new Disconnected("the connection was closed"));

        static JsonValue Message(string kind) => JsonValue.EmptyObject.With("kind", kind);

        Task<JsonValue> Ask(JsonValue message)
        {
            if (Failure != null) return Task.FromException<JsonValue>(Failure);
            var request = new Request { Message = message };
            unanswered.Add(request);
            if (IsOnline) Flush();
            return request.Answer.Task;
        }

        void Flush()
        {
            foreach (var request in unanswered)
            {
                if (request.SentOn == link || Now < request.Retry.Due) continue;
                request.SentOn = link;
                link.Send(request.Message);
            }
        }

        void Take(JsonValue message)
        {
            switch (message["kind"].Text)
            {
                case "snapshot":
                case "resolution":
                    TakeUpdate(message);
                    break;
                case "rejected":
                    TakeRejection(message);
                    break;
                case "passSettings":
                    PassSettings = message;
                    Settle(message)?.SetResult(message);
                    break;
                case "presence":
                    Present = message["seats"].Items;
                    if (message["clocks"].Exists) Clocks = message["clocks"];
                    break;
            }
        }

        void TakeUpdate(JsonValue update)
        {
            bool isNew;
            try
            {
                isNew = Apply(update);
            }
            catch (OutOfStep fault)
            {
                Reconnect(fault);
                return;
            }
            if (isNew) Clocks = update["clocks"];
            if (update["kind"] == "snapshot")
            {
                IsOnline = resume = true;
                reconnection = new Backoff();
                PassSettings = update["passSettings"];
                Present = update["present"].Items;
            }
            var answer = update["commandId"].Exists ? Settle(update) : null;
            try
            {
                if (isNew) Updated?.Invoke(update);
            }
            finally
            {
                answer?.SetResult(update);
            }
        }

        void TakeRejection(JsonValue rejection)
        {
            var refusal = new Refusal(rejection);
            if (refusal.IsTransient) RequestOf(rejection)?.Postpone(Now);
            else if (IsOnline) Settle(rejection)?.SetException(refusal);
            else throw End(refusal);
        }

        // Pass settings have no id, and neither has their answer.
        Request RequestOf(JsonValue answer) => unanswered.Find(one => one.Message["commandId"] == answer["commandId"]);

        TaskCompletionSource<JsonValue> Settle(JsonValue answer)
        {
            var request = RequestOf(answer);
            unanswered.Remove(request);
            return request?.Answer;
        }

        void Reconnect(Exception cause)
        {
            if (cause is Disconnected) throw End(cause);
            if (!IsOnline && timeAway >= patience)
                throw End(new Disconnected($"cannot reach {url}: {cause.GetBaseException().Message}"));
            HangUp();
            if (cause is OutOfStep) resume = false;
            reconnection.Wait(Now);
            Interrupted?.Invoke(cause);
        }

        Exception End(Exception failure)
        {
            Failure = Failure ?? failure;
            HangUp();
            var abandoned = unanswered.ToList();
            unanswered.Clear();
            foreach (var request in abandoned) request.Answer.SetException(Failure);
            return Failure;
        }

        void HangUp()
        {
            link?.Close();
            link = null;
            IsOnline = false;
        }

        sealed class Request
        {
            public readonly TaskCompletionSource<JsonValue> Answer = new TaskCompletionSource<JsonValue>();
            public readonly Backoff Retry = new Backoff();
            public JsonValue Message;
            public Link SentOn;

            public void Postpone(double now)
            {
                SentOn = null;
                Retry.Wait(now);
            }
        }
    }
}
