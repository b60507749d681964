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
    static readonly List<Recording> recordings = new List<Recording>();
    static readonly List<JsonValue> warnings = new List<JsonValue>();

    static void Main(string[] args)
    {
        // The client must work in a culture that formats numbers differently from JSON.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        culture.NumberFormat.NegativeSign = "\u2212";
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = culture;

        var input = new StreamReader(Console.OpenStandardInput(), Encoding.UTF8);
        var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
        for (string line; (line = input.ReadLine()) != null;)
            output.WriteLine(Answer(JsonValue.Parse(line), args[0], args[1]));
    }

    static JsonValue Answer(JsonValue request, string serverUrl, string key)
    {
        try
        {
            if (request["connection"].Exists)
                return Empty.With("result", CallConnection(recordings[(int)request["connection"].Integer], request));
            using (var api = new Api(request["url"].Text ?? serverUrl, request["keyless"].IsTrue ? null : key))
                return Empty.With("result", CallApi(api, request));
        }
        catch (Exception thrown)
        {
            var error = thrown.GetBaseException();
            return Empty.With("error", (error as Refusal)?.Code ?? error.GetType().Name).With("message", error.Message);
        }
    }

    static JsonValue CallApi(Api api, JsonValue request)
    {
        string id = request["id"].Text, runId = request["runId"].Text, token = request["token"].Text;
        string seat = request["seat"].Text, seed = request["seed"].Text;
        JsonValue options = request["options"], profile = request["profile"], loadout = request["loadout"];
        var named = new[] { "do", "url", "keyless", "id", "seat", "seed", "options", "profile", "loadout" };
        var otherFields = named.Aggregate(request, (rest, name) => rest.With(name, JsonValue.Null));
        switch (request["do"].Text)
        {
            case "createCombat":
                return api.CreateCombat(id, seat, seed, options, profile, loadout, otherFields).Result;
            case "createRun":
                return api.CreateRun(id, seed, options, seat, profile, loadout, otherFields).Result;
            case "claim":
                return api.Claim(runId, request["invite"].Text, null, profile, loadout).Result;
            case "quickMatch":
                return api.QuickMatch(id, null, profile, loadout, CancelAfter(request)).Result;
            case "rematch":
                return api.Rematch(runId, token, CancelAfter(request)).Result;
            case "checkLoadout":
                return api.CheckLoadout(id, loadout).Result;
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
            case "connect":
                var patience = request["patience"].Exists ? request["patience"].Number : 60;
                var connection = api.Connect(runId, token, request["details"].IsTrue, patience, request["numbers"].IsTrue);
                recordings.Add(new Recording(connection, warnings));
                connection.Until(() => connection.IsOnline);
                return recordings.Count - 1;
            case "reset":
                recordings.ForEach(recording => recording.Connection.Dispose());
                recordings.Clear();
                warnings.Clear();
                return true;
            case "warnings":
                return JsonValue.List(warnings);

            // Only the C# client's own tests make these requests.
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

    static JsonValue CallConnection(Recording recording, JsonValue request)
    {
        var connection = recording.Connection;
        switch (request["do"].Text)
        {
            case "close":
                connection.Dispose();
                return true;
            case "send":
                return Await(connection, connection.Send(request["type"].Text, request["payload"]));
            case "claimVictory":
                return Await(connection, connection.ClaimVictory());
            case "replaceWithAi":
                return Await(connection, connection.ReplaceWithAi(request["seatId"].Text));
            case "signal":
                connection.Signal(request["name"].Text);
                return true;
            case "playFirst":
                connection.Until(() => connection.LegalActions.Count > 0);
                return Await(connection, connection.Play(connection.LegalActions[0]));
            case "setPassing":
                Await(connection, connection.SetPassing(whenNoResponse: true));
                return connection.PassSettings;
            case "setPassingTwice":
                var first = connection.SetPassing(untilEndOfTurn: true);
                Await(connection, connection.SetPassing(whenNoResponse: true));
                var code = (first.Exception?.InnerException as Refusal)?.Code;
                return JsonValue.List(code, connection.PassSettings["whenNoResponse"]);
            case "breakCallback":
                connection.PresenceChanged += () => throw new InvalidOperationException("a bug");
                return true;
            case "numbers":
                connection.Until(() => connection.LegalActions.Count > 0);
                return connection.Numbers;
            case "read":
                connection.Until(() => connection.IsOnline && connection.Sequence >= request["sequence"].Integer);
                return Empty.With("sequence", connection.Sequence).With("seatId", connection.SeatId)
                    .With("view", connection.View).With("hash", Canonical.Hash(connection.View))
                    .With("prompt", connection.Prompt).With("runOutcome", connection.Head["runOutcome"]);
            case "waitFor":
                connection.Until(() => request["fields"].Fields.All(field => recording.Told[field.Key] == field.Value));
                return recording.Told;
            case "updates":
                return JsonValue.List(recording.Updates);

            // Only the C# client's own tests make these requests.
            case "frames":
                return JsonValue.List(recording.Frames.Select(frame => JsonValue.List(frame.Data, frame.View)));
            case "sawAnotherThread":
                return recording.SawAnotherThread;
            case "readTyped":
                var latest = new JsonValue[] { connection.View, connection.Prompt, connection.Numbers };
                var all = recording.Frames.Select(frame => (JsonValue)frame.Data).Concat(latest).Where(one => one != null);
                return JsonValue.List(all.Select(one => JsonValue.List(one.GetType().Name, one, TypedReading.Rebuild(one))));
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
}
