using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Tiltyard.Protocol;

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

        readonly RunAddress address;
        readonly JsonValue hello;
        readonly double patience;
        readonly Stopwatch clock = Stopwatch.StartNew();
        readonly List<Request> unanswered = new List<Request>();
        BackgroundSocket socket;
        Backoff reconnectBackoff = new Backoff();
        bool canResume;
        double lastPoll, secondsOffline;
        double? joinDeadline;

        /// <param name="details">Frames carry their calculation traces.</param>
        /// <param name="patience">Seconds for which to try to reach the server.</param>
        /// <param name="numbers">The server sends live numbers.</param>
        public Connection(
            string url, string runId, string token, bool details = false, double patience = 60, bool numbers = false)
        {
            address = new RunAddress(url, runId);
            this.patience = patience;
            hello = Message("hello").With("token", token).With("details", details).With("numbers", numbers);
        }

        /// <summary>Every snapshot, and every resolution once and in order. View includes it already.</summary>
        public event Action<JsonValue> Updated;

        /// <summary>The socket was lost, or closed after a gap or a wrong hash. It will reconnect.</summary>
        public event Action<Exception> Interrupted;

        /// <summary>There is news of Present, Profiles, WaitingFor, JoinMilliseconds, Absent, Rematch or Clocks.</summary>
        public event Action PresenceChanged;

        /// <summary>Another seat's signal, with its name and seatId.</summary>
        public event Action<JsonValue> SignalReceived;

        /// <summary>A signal of this seat was refused.</summary>
        public event Action<Refusal> SignalRefused;

        /// <summary>True from a snapshot until that socket is lost.</summary>
        public bool IsOnline { get; private set; }

        /// <summary>Something that was sent has no answer yet.</summary>
        public bool IsSending => unanswered.Count > 0;

        /// <summary>Why the connection has ended, or null while it is open or reconnecting.</summary>
        public Exception Failure { get; private set; }

        public JsonValue PassSettings { get; private set; } = JsonValue.Null;

        /// <summary>The seats that have a socket.</summary>
        public IReadOnlyList<JsonValue> Present { get; private set; } = JsonValue.Null.Items;

        /// <summary>By seat.</summary>
        public JsonValue Profiles { get; private set; } = JsonValue.Null;

        /// <summary>The seats that have not arrived.</summary>
        public IReadOnlyList<JsonValue> WaitingFor { get; private set; } = JsonValue.Null.Items;

        /// <summary>The time that those seats have left now, if there is a limit.</summary>
        public long? JoinMilliseconds =>
            joinDeadline.HasValue ? (long)Math.Max(0, (joinDeadline.Value - Now) * 1000) : (long?)null;

        /// <summary>The seats over which the others may claim victory.</summary>
        public IReadOnlyList<JsonValue> Absent { get; private set; } = JsonValue.Null.Items;

        /// <summary>Whether the seats may ask for a rematch once the run is over.</summary>
        public bool AllowsRematch { get; private set; }

        /// <summary>The seats that have asked for a rematch.</summary>
        public IReadOnlyList<JsonValue> Rematch { get; private set; } = JsonValue.Null.Items;

        /// <summary>By seat, in a mode with a clock, as they stood at the last PresenceChanged.</summary>
        public JsonValue Clocks { get; private set; } = JsonValue.Null;

        double Now => clock.Elapsed.TotalSeconds;

        /// <summary>One of Clocks, or null if that seat has none.</summary>
        public ClockReading ClockOf(string seatId) => Clocks[seatId].Exists ? new ClockReading(Clocks[seatId]) : null;

        /// <summary>Delivers what has arrived, and never waits. Call it every frame.</summary>
        /// <exception cref="Disconnected">Or Refusal, once, when the connection ends.</exception>
        public void Poll()
        {
            if (Failure != null) return;
            secondsOffline = IsOnline ? 0 : secondsOffline + Math.Min(Now - lastPoll, MaxSecondsPerPoll);
            lastPoll = Now;
            if (socket == null && Now >= reconnectBackoff.NextAttemptAt)
                socket = new BackgroundSocket(address, canResume ? hello.With("after", Sequence) : hello, Sequence == 0);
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

        /// <summary>Makes an absent opponent concede. The seat is needed if several are absent.</summary>
        public Task<JsonValue> ClaimVictory(string seatId = null) =>
            Send(CommandType.ClaimVictory, JsonValue.EmptyObject.With("seatId", seatId));

        /// <summary>Gives an absent seat to the AI. The seat is needed if several are absent.</summary>
        public Task<JsonValue> ReplaceWithAi(string seatId = null) =>
            Send(CommandType.ReplaceWithAi, JsonValue.EmptyObject.With("seatId", seatId));

        /// <summary>Sends one of the mode's signals. It is dropped while offline, and never sent again.</summary>
        public void Signal(string name)
        {
            if (IsOnline) socket.Send(Message("signal").With("name", name));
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
                // An answer to pass settings has no id, so each waits until the earlier ones are answered.
                if (FindRequest(request.Message) != request) continue;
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
                    KeepPresence(message);
                    PresenceChanged?.Invoke();
                    break;
                case "signal":
                    SignalReceived?.Invoke(message);
                    break;
            }
        }

        // Returns whether the message had any news of presence.
        bool KeepPresence(JsonValue message)
        {
            var hadClocks = Clocks.Exists;
            Clocks = message["clocks"];
            if (message["kind"] == "resolution") return hadClocks || Clocks.Exists;
            Present = message[message["kind"] == "snapshot" ? "present" : "seats"].Items;
            Profiles = message["profiles"];
            WaitingFor = message["waitingFor"].Items;
            Absent = message["absent"].Items;
            Rematch = message["rematch"].Items;
            var left = message["joinMilliseconds"];
            joinDeadline = left.Exists ? Now + left.Number / 1000 : (double?)null;
            return true;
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
            var hasPresence = isNew && KeepPresence(update);
            if (update["kind"] == "snapshot")
            {
                IsOnline = canResume = true;
                reconnectBackoff = new Backoff();
                PassSettings = update["passSettings"];
                AllowsRematch = update["allowsRematch"].IsTrue;
            }
            var answer = update["commandId"].Exists ? RemoveRequest(update) : null;
            try
            {
                if (isNew) Updated?.Invoke(update);
                if (hasPresence) PresenceChanged?.Invoke();
            }
            finally
            {
                answer?.SetResult(update);
            }
        }

        void HandleRejection(JsonValue rejection)
        {
            var refusal = new Refusal(rejection);
            if (rejection["signal"].IsTrue) SignalRefused?.Invoke(refusal);
            else if (refusal.IsTransient) FindRequest(rejection)?.Postpone(Now);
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
                throw Fail(new Disconnected($"cannot reach {address.SocketUrl}: {cause.GetBaseException().Message}"));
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
