// Works the C# client for tests/clients/puppets.py: one JSON order a line in, and one JSON answer a line out.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Tiltyard;

static class Puppet
{
    static readonly JsonValue Empty = JsonValue.EmptyObject;
    static readonly List<Watched> connections = new List<Watched>();

    static void Main(string[] args)
    {
        // A player's machine may write numbers otherwise than JSON does.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        culture.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = culture;

        var api = new Api(args[0], args[1]);
        var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
        for (string line; (line = input.ReadLine()) != null;) output.WriteLine(Answer(api, JsonValue.Parse(line)));
    }

    static JsonValue Answer(Api api, JsonValue order)
    {
        try
        {
            return Empty.With("result", Obey(api, order));
        }
        catch (Exception thrown)
        {
            var error = thrown.GetBaseException();
            return Empty.With("error", (error as Refusal)?.Code ?? error.GetType().Name).With("message", error.Message);
        }
    }

    static JsonValue Obey(Api api, JsonValue order)
    {
        string runId = order["runId"].Text, token = order["token"].Text, seed = order["seed"].Text;
        var watched = order["connection"].Exists ? connections[(int)order["connection"].Integer] : null;
        var connection = watched?.Connection;
        switch (order["do"].Text)
        {
            case "createCombat":
                return api.CreateCombat(order["id"].Text, order["seat"].Text, seed, order["options"]).Result;
            case "createRun":
                return api.CreateRun(order["id"].Text, seed, order["options"]).Result;
            case "claim":
                return api.Claim(runId, order["invite"].Text).Result;
            case "exportSave":
                return api.ExportSave(runId, token, order["sequence"].Integer).Result;
            case "importSave":
                return api.ImportSave(order["save"].Text).Result;
            case "connect":
                var patience = order["patience"].Exists ? order["patience"].Number : 60;
                connection = new Connection(order["url"].Text ?? api.Url, runId, token, patience: patience);
                connections.Add(new Watched(connection));
                connection.Until(() => connection.IsOnline);
                return connections.Count - 1;
            case "close":
                connection.Dispose();
                return true;
            case "send":
                return Await(connection, connection.Send(order["type"].Text, order["payload"]))["sequence"];
            case "look":
                connection.Until(() => connection.IsOnline && connection.Sequence >= order["sequence"].Integer);
                return Empty.With("sequence", connection.Sequence).With("seatId", connection.SeatId)
                    .With("view", connection.View).With("hash", Canonical.Hash(connection.View))
                    .With("prompt", connection.Head["prompt"]).With("runOutcome", connection.Head["runOutcome"]);

            // Only the C# client's own tests give these orders.
            case "playFirst":
                return Await(connection, connection.Play(connection.LegalActions[0]));
            case "setPassing":
                Await(connection, connection.SetPassing(whenNoResponse: true));
                return connection.PassSettings;
            case "heard":
                return watched.Heard();
            case "canonical":
                return JsonValue.List(order["texts"].Items.Select(text => (JsonValue)JsonValue.Parse(text.Text).ToString()));
            case "patch":
                var target = order["target"];
                return JsonValue.List(target.Patched(order["patch"]), target);
            default:
                throw new ArgumentException(order.ToString());
        }
    }

    static JsonValue Await(Connection connection, Task<JsonValue> task)
    {
        connection.Until(() => task.IsCompleted);
        return task.Result;
    }

    sealed class Watched
    {
        public readonly Connection Connection;
        readonly Queue<Frame> frames;
        readonly List<JsonValue> updates = new List<JsonValue>(), interruptions = new List<JsonValue>();
        readonly Thread caller = Thread.CurrentThread;
        bool strayed;

        public Watched(Connection connection)
        {
            Connection = connection;
            frames = connection.Follow();
            connection.Updated += update => Note(updates, $"{update["kind"].Text} {update["sequence"]}");
            connection.Interrupted += cause => Note(interruptions, cause.Message);
        }

        public JsonValue Heard() => Empty
            .With("updates", JsonValue.List(updates))
            .With("interruptions", JsonValue.List(interruptions))
            .With("frames", JsonValue.List(frames.Select(frame => JsonValue.List(frame.Data, frame.View))))
            .With("onAnotherThread", strayed);

        void Note(List<JsonValue> list, string what)
        {
            list.Add(what);
            strayed |= Thread.CurrentThread != caller;
        }
    }
}
