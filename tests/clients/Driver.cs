// Calls the C# client for processes.py. Each line in is a JSON request, and each line out its answer.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Tiltyard;

static class Driver
{
    static readonly JsonValue Empty = JsonValue.EmptyObject;
    static readonly List<RecordedConnection> connections = new List<RecordedConnection>();

    static void Main(string[] args)
    {
        // The client must work in a culture that formats numbers differently from JSON.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        culture.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = culture;

        var api = new Api(args[0], args[1]);
        var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
        for (string line; (line = input.ReadLine()) != null;) output.WriteLine(Answer(api, JsonValue.Parse(line)));
    }

    static JsonValue Answer(Api api, JsonValue request)
    {
        try
        {
            return Empty.With("result", Handle(api, request));
        }
        catch (Exception thrown)
        {
            var error = thrown.GetBaseException();
            return Empty.With("error", (error as Refusal)?.Code ?? error.GetType().Name).With("message", error.Message);
        }
    }

    static JsonValue Handle(Api api, JsonValue request)
    {
        string runId = request["runId"].Text, token = request["token"].Text, seed = request["seed"].Text;
        var recorded = request["connection"].Exists ? connections[(int)request["connection"].Integer] : null;
        var connection = recorded?.Connection;
        JsonValue profile = request["profile"], loadout = request["loadout"];
        switch (request["do"].Text)
        {
            case "createCombat":
                return api.CreateCombat(
                    request["id"].Text, request["seat"].Text, seed, request["options"], profile, loadout,
                    request["fields"]).Result;
            case "createRun":
                return api.CreateRun(request["id"].Text, seed, request["options"], request["seat"].Text, profile, loadout)
                    .Result;
            case "claim":
                return api.Claim(runId, request["invite"].Text, null, profile, loadout).Result;
            case "exportSave":
                return api.ExportSave(runId, token, request["sequence"].Integer).Result;
            case "importSave":
                return api.ImportSave(request["save"].Text).Result;
            case "definitions":
                return JsonValue.List(api.Definitions(request["kind"].Text, request["revision"].Text).Result);
            case "readNumbers":
                return api.ReadNumbers(runId, token).Result;
            case "readState":
                return api.ReadState(runId, token, request["sequence"].Integer, request["numbers"].IsTrue).Result;
            case "describe":
                var upgrade = request["upgrade"].Exists ? (int)request["upgrade"].Integer : 0;
                var parts = Description.Parts(request["definition"], request["numbers"], upgrade, request["targetId"].Text);
                return JsonValue.List(parts.Select(AsJson));
            case "numbers":
                connection.Until(() => connection.LegalActions.Count > 0);
                return connection.Numbers;
            case "connect":
                var patience = request["patience"].Exists ? request["patience"].Number : 60;
                using (var other = new Api(request["url"].Text ?? api.Url))
                    connection = other.Connect(runId, token, patience: patience, numbers: request["numbers"].IsTrue);
                connections.Add(new RecordedConnection(connection));
                connection.Until(() => connection.IsOnline);
                return connections.Count - 1;
            case "close":
                connection.Dispose();
                return true;
            case "send":
                return Await(connection, connection.Send(request["type"].Text, request["payload"]))["sequence"];
            case "read":
                connection.Until(() => connection.IsOnline && connection.Sequence >= request["sequence"].Integer);
                return Empty.With("sequence", connection.Sequence).With("seatId", connection.SeatId)
                    .With("view", connection.View).With("hash", Canonical.Hash(connection.View))
                    .With("prompt", connection.Head["prompt"]).With("runOutcome", connection.Head["runOutcome"]);

            // Only the C# client's own tests make these requests.
            case "playFirst":
                return Await(connection, connection.Play(connection.LegalActions[0]));
            case "setPassing":
                Await(connection, connection.SetPassing(whenNoResponse: true));
                return connection.PassSettings;
            case "checkLoadout":
                return api.CheckLoadout(request["id"].Text, loadout).Result;
            case "quickMatch":
                return api.QuickMatch(request["id"].Text, null, profile, loadout, CancelAfter(request)).Result;
            case "rematch":
                return api.Rematch(runId, token, CancelAfter(request)).Result;
            case "claimVictory":
                return Await(connection, connection.ClaimVictory());
            case "replaceWithAi":
                Await(connection, connection.ReplaceWithAi(request["seat"].Text));
                return connection.View;
            case "signal":
                connection.Signal(request["name"].Text);
                return true;
            case "waitFor":
                var wanted = request["fields"].Fields;
                connection.Until(() => wanted.All(field => recorded.Latest()[field.Key] == field.Value));
                return recorded.Latest();
            case "history":
                return recorded.History();
            case "canonical":
                var values = request["texts"].Items.Select(text => JsonValue.Parse(text.Text));
                return JsonValue.List(values.Select(value => (JsonValue)value.ToString()));
            case "patch":
                var target = request["target"];
                return JsonValue.List(target.Patched(request["patch"]), target);
            default:
                throw new ArgumentException(request.ToString());
        }
    }

    static JsonValue AsJson(DescriptionPart part) => part.Name == null
        ? Empty.With("text", part.Text)
        : Empty.With("text", part.Text).With("name", part.Name)
            .With("base", AsJson(part.Base)).With("min", AsJson(part.Min)).With("max", AsJson(part.Max))
            .With("isChanged", part.IsChanged).With("isEstimate", part.IsEstimate);

    static JsonValue AsJson(double? number) => number.HasValue ? number.Value : JsonValue.Null;

    static CancellationToken CancelAfter(JsonValue request) => request["seconds"].Exists
        ? new CancellationTokenSource(TimeSpan.FromSeconds(request["seconds"].Number)).Token
        : CancellationToken.None;

    static JsonValue Await(Connection connection, Task<JsonValue> task)
    {
        connection.Until(() => task.IsCompleted);
        return task.Result;
    }

    sealed class RecordedConnection
    {
        public readonly Connection Connection;
        readonly Queue<Frame> frames;
        readonly List<JsonValue> updates = new List<JsonValue>(), interruptions = new List<JsonValue>();
        readonly Thread caller = Thread.CurrentThread;
        readonly List<JsonValue> signals = new List<JsonValue>(), refusedSignals = new List<JsonValue>();
        JsonValue presence = Empty;
        bool sawAnotherThread;

        public RecordedConnection(Connection connection)
        {
            Connection = connection;
            frames = connection.Follow();
            connection.Updated += update => Record(updates, $"{update["kind"].Text} {update["sequence"]}");
            connection.Interrupted += cause => Record(interruptions, cause.Message);
            connection.SignalReceived += signal => Record(signals, $"{signal["seatId"].Text} {signal["name"].Text}");
            connection.SignalRefused += refusal => Record(refusedSignals, refusal.Code);
            connection.PresenceChanged += () => presence = Empty
                .With("present", JsonValue.List(connection.Present)).With("profiles", connection.Profiles)
                .With("waitingFor", JsonValue.List(connection.WaitingFor))
                .With("joinMilliseconds", connection.JoinMilliseconds ?? -1)
                .With("absent", JsonValue.List(connection.Absent)).With("rematch", JsonValue.List(connection.Rematch))
                .With("allowsRematch", connection.AllowsRematch).With("running", connection.Clocks["p1"]["running"]);
        }

        // Only what the events have told.
        public JsonValue Latest() =>
            presence.With("signals", JsonValue.List(signals)).With("refusedSignals", JsonValue.List(refusedSignals));

        public JsonValue History() => Empty
            .With("updates", JsonValue.List(updates))
            .With("interruptions", JsonValue.List(interruptions))
            .With("frames", JsonValue.List(frames.Select(frame => JsonValue.List(frame.Data, frame.View))))
            .With("onAnotherThread", sawAnotherThread);

        void Record(List<JsonValue> list, string what)
        {
            list.Add(what);
            sawAnotherThread |= Thread.CurrentThread != caller;
        }
    }
}
