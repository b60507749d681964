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
        // A longer gap between polls means that the game was paused, which does not count as time offline.
        const double MaxSecondsPerPoll = 1;

        readonly Uri url;
        readonly JsonValue hello;
        readonly double patience;
        readonly Stopwatch clock = Stopwatch.StartNew();
        readonly List<Request> unanswered = new List<Request>();
        BackgroundSocket socket;
        Backoff reconnectBackoff = new Backoff();
        bool canResume;
        double lastPoll, secondsOffline;

        /// <param name="details">Frames carry their calculation traces.</param>
        /// <param name="patience">Seconds for which to try to reach the server.</param>
        public Connection(string url, string runId, string token, bool details = false, double patience = 60)
        {
            var server = Api.NormalizeUrl(url).Substring("http".Length);
            this.url = new Uri($"ws{server}/api/v1/runs/{Uri.EscapeDataString(runId)}/ws");
            this.patience = patience;
            hello = Message("hello").With("token", token).With("details", details);
        }

        /// <summary>Every snapshot, and every resolution once and in order. View includes it already.</summary>
        public event Action<JsonValue> Updated;

        /// <summary>The socket was lost, or closed after a gap or a wrong hash. It will reconnect.</summary>
        public event Action<Exception> Interrupted;

        /// <summary>True from a snapshot until that socket is lost.</summary>
        public bool IsOnline { get; private set; }

        /// <summary>Something that was sent has no answer yet.</summary>
        public bool IsSending => unanswered.Count > 0;

        /// <summary>Why the connection has ended, or null while it is open or reconnecting.</summary>
        public Exception Failure { get; private set; }

        public JsonValue PassSettings { get; private set; } = JsonValue.Null;

        /// <summary>The seats that have a socket.</summary>
        public IReadOnlyList<JsonValue> Present { get; private set; } = JsonValue.Null.Items;

        /// <summary>By seat, in a mode with a clock.</summary>
        public JsonValue Clocks { get; private set; } = JsonValue.Null;

        double Now => clock.Elapsed.TotalSeconds;

        /// <summary>Delivers what has arrived, and never waits. Call it every frame.</summary>
        /// <exception cref="Disconnected">Or Refusal, once, when the connection ends.</exception>
        public void Poll()
        {
            if (Failure != null) return;
            secondsOffline = IsOnline ? 0 : secondsOffline + Math.Min(Now - lastPoll, MaxSecondsPerPoll);
            lastPoll = Now;
            if (socket == null && Now >= reconnectBackoff.NextAttemptAt)
                socket = new BackgroundSocket(url, canResume ? hello.With("after", Sequence) : hello);
            while (socket != null && socket.TryTake(out var message)) Handle(message);
            if (socket?.Error != null) Reconnect(socket.Error);
            if (IsOnline) SendDueRequests();
        }

        /// <summary>Blocks, and polls until the test holds. It is for bots and tools: a game calls Poll.</summary>
        public void Until(Func<bool> test)
        {
            while (!test())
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
            // The server closes the socket on a huge command, so resending one would loop for ever.
            if (Encoding.UTF8.GetByteCount(command.ToString()) <= MaxCommandBytes) return Enqueue(command);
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
            Enqueue(Message("passSettings").With("whenNoResponse", whenNoResponse)
                .With("untilEndOfTurn", untilEndOfTurn));

        public void Dispose() => Fail(new Disconnected("the connection was closed"));

        static JsonValue Message(string kind) => JsonValue.EmptyObject.With("kind", kind);

        Task<JsonValue> Enqueue(JsonValue message)
        {
            if (Failure != null) return Task.FromException<JsonValue>(Failure);
            var request = new Request { Message = message };
            unanswered.Add(request);
            if (IsOnline) SendDueRequests();
            return request.Answer.Task;
        }

        void SendDueRequests()
        {
            foreach (var request in unanswered)
            {
                if (request.SentOn == socket || Now < request.Retry.NextAttemptAt) continue;
                request.SentOn = socket;
                socket.Send(request.Message);
            }
        }

        void Handle(JsonValue message)
        {
            switch (message["kind"].Text)
            {
                case "snapshot":
                case "resolution":
                    HandleUpdate(message);
                    break;
                case "rejected":
                    HandleRejection(message);
                    break;
                case "passSettings":
                    PassSettings = message;
                    RemoveRequest(message)?.SetResult(message);
                    break;
                case "presence":
                    Present = message["seats"].Items;
                    if (message["clocks"].Exists) Clocks = message["clocks"];
                    break;
            }
        }

        void HandleUpdate(JsonValue update)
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
                IsOnline = canResume = true;
                reconnectBackoff = new Backoff();
                PassSettings = update["passSettings"];
                Present = update["present"].Items;
            }
            var answer = update["commandId"].Exists ? RemoveRequest(update) : null;
            try
            {
                if (isNew) Updated?.Invoke(update);
            }
            finally
            {
                answer?.SetResult(update);
            }
        }

        void HandleRejection(JsonValue rejection)
        {
            var refusal = new Refusal(rejection);
            if (refusal.IsTransient) FindRequest(rejection)?.Postpone(Now);
            else if (IsOnline) RemoveRequest(rejection)?.SetException(refusal);
            else throw Fail(refusal);
        }

        // Pass settings and their answer both lack a commandId, so they match each other too.
        Request FindRequest(JsonValue answer) =>
            unanswered.Find(one => one.Message["commandId"] == answer["commandId"]);

        TaskCompletionSource<JsonValue> RemoveRequest(JsonValue answer)
        {
            var request = FindRequest(answer);
            unanswered.Remove(request);
            return request?.Answer;
        }

        void Reconnect(Exception cause)
        {
            if (cause is Disconnected) throw Fail(cause);
            if (!IsOnline && secondsOffline >= patience)
                throw Fail(new Disconnected($"cannot reach {url}: {cause.GetBaseException().Message}"));
            CloseSocket();
            if (cause is OutOfStep) canResume = false;
            reconnectBackoff.Schedule(Now);
            Interrupted?.Invoke(cause);
        }

        Exception Fail(Exception failure)
        {
            Failure = Failure ?? failure;
            CloseSocket();
            var abandoned = unanswered.ToList();
            unanswered.Clear();
            foreach (var request in abandoned) request.Answer.SetException(Failure);
            return Failure;
        }

        void CloseSocket()
        {
            socket?.Close();
            socket = null;
            IsOnline = false;
        }

        sealed class Request
        {
            public readonly TaskCompletionSource<JsonValue> Answer = new TaskCompletionSource<JsonValue>();
            public readonly Backoff Retry = new Backoff();
            public JsonValue Message;
            public BackgroundSocket SentOn;

            public void Postpone(double now)
            {
                SentOn = null;
                Retry.Schedule(now);
            }
        }
    }
}
