using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Tiltyard
{
    /// <summary>A server's HTTP routes. A task fails with a Refusal when the server refuses.</summary>
    public sealed class Api : IDisposable
    {
        const double RematchPollSeconds = 1;
        // The server holds a request for 40 s at most. One that takes longer than this counts as lost.
        const double RequestTimeoutSeconds = 60;

        readonly string key;
        readonly double patience;
        readonly HttpClient http = new HttpClient(new HttpClientHandler { UseProxy = false })
        {
            Timeout = TimeSpan.FromSeconds(RequestTimeoutSeconds),
        };

        /// <param name="adminKey">The admin key or the creator key. Keep it out of players' programs.</param>
        /// <param name="patience">Seconds for which to repeat a request that gives a seat.</param>
        public Api(string url = "http://127.0.0.1:8000", string adminKey = null, double patience = 60)
        {
            Url = NormalizeUrl(url);
            key = ReadKey(adminKey);
            this.patience = patience;
        }

        public string Url { get; }

        /// <summary>Gives runId, combatId, spectatorToken, invites, and a token if a seat was named.</summary>
        /// <param name="fields">Any other fields of the request, such as joinSeconds.</param>
        public Task<JsonValue> CreateCombat(
            string encounterId, string seat = null, string seed = null, JsonValue options = null,
            JsonValue profile = null, JsonValue loadout = null, JsonValue fields = null) =>
            Create("/combats", NewGameBody(seat, seed, options, profile, loadout, fields).With("encounterId", encounterId));

        /// <summary>Gives runId, ownerToken, spectatorToken, and invites if the mode begins with them.</summary>
        public Task<JsonValue> CreateRun(
            string modeId, string seed = null, JsonValue options = null, string seat = null,
            JsonValue profile = null, JsonValue loadout = null, JsonValue fields = null) =>
            Create("/runs", NewGameBody(seat, seed, options, profile, loadout, fields).With("modeId", modeId));

        /// <summary>Gives seatId and token. An invite works again only with the same claimId.</summary>
        public Task<JsonValue> Claim(
            string runId, string invite, string claimId = null, JsonValue profile = null, JsonValue loadout = null)
        {
            var claim = ClaimBody(claimId, profile, loadout).With("invite", invite);
            return Repeat(RunPath(runId) + "/seats", claim, null, CancellationToken.None);
        }

        /// <summary>Waits for others who want the same encounter. Gives runId, combatId, seatId and token.</summary>
        public Task<JsonValue> QuickMatch(
            string encounterId, string claimId = null, JsonValue profile = null, JsonValue loadout = null,
            CancellationToken cancellation = default(CancellationToken))
        {
            var request = ClaimBody(claimId, profile, loadout).With("encounterId", encounterId);
            return WaitForSeat("/matches", request, null, 0, cancellation);
        }

        /// <summary>
        /// Asks for a rematch, waits until every seat has, and gives what QuickMatch does. A seat that cancels the
        /// wait has still asked.
        /// </summary>
        public Task<JsonValue> Rematch(
            string runId, string token, CancellationToken cancellation = default(CancellationToken)) =>
            WaitForSeat(RunPath(runId) + "/rematch", JsonValue.EmptyObject, token, RematchPollSeconds, cancellation);

        /// <summary>Gives valid, and faults: a sentence for each rule that is broken.</summary>
        public Task<JsonValue> CheckLoadout(string modeId, JsonValue loadout, JsonValue options = null) =>
            Request("POST", "/content/loadouts/check",
                JsonValue.EmptyObject.With("modeId", modeId).With("loadout", loadout).With("options", options));

        /// <summary>Returns at once. The connection opens as you poll it.</summary>
        public Connection Connect(
            string runId, string token, bool details = false, double patience = 60, bool numbers = false) =>
            new Connection(Url, runId, token, details, patience, numbers);

        /// <summary>Those of one kind, such as "cards". With no revision, they are those of every current pack.</summary>
        public async Task<IReadOnlyList<JsonValue>> Definitions(string kind, string revision = null)
        {
            var query = revision == null ? "" : "?revision=" + Uri.EscapeDataString(revision);
            var answer = await Request("GET", "/content/" + Uri.EscapeDataString(kind) + query).ConfigureAwait(false);
            return answer["items"].Items;
        }

        /// <summary>Gives sequence, step, and the live numbers now.</summary>
        public Task<JsonValue> ReadNumbers(string runId, string token) =>
            Request("GET", RunPath(runId) + "/numbers", null, token);

        /// <summary>The snapshot that the token's holder saw at a sequence.</summary>
        public Task<JsonValue> ReadState(string runId, string token, long sequence, bool numbers = false) =>
            Request("GET", $"{RunPath(runId)}/timeline/{sequence}/state{(numbers ? "?numbers=true" : "")}", null, token);

        /// <summary>The run's whole state as text, now or at an earlier sequence. Any client can import it.</summary>
        public Task<string> ExportSave(string runId, string token, long? sequence = null)
        {
            var query = sequence == null ? "" : $"?sequence={sequence}";
            return RequestText("GET", RunPath(runId) + "/save" + query, null, token);
        }

        /// <summary>Starts a new run from a save's text, and gives what CreateRun does.</summary>
        public Task<JsonValue> ImportSave(string save) => ParseAnswer(RequestText("POST", "/runs/import", save, null));

        /// <summary>Calls any route below /api/v1, once, with the token or else the key.</summary>
        public Task<JsonValue> Request(string method, string path, JsonValue body = null, string token = null) =>
            ParseAnswer(RequestText(method, path, body?.ToString(), token));

        public void Dispose() => http.Dispose();

        internal static string NormalizeUrl(string url)
        {
            if (Uri.TryCreate(url, UriKind.Absolute, out var parsed)
                && (parsed.Scheme == "http" || parsed.Scheme == "https"))
                return parsed.AbsoluteUri.TrimEnd('/');
            throw new ArgumentException($"a server's address starts with http:// or https://, unlike {url}");
        }

        // HttpClient would refuse a line break with an error that quotes the key.
        static string ReadKey(string key)
        {
            if (string.IsNullOrWhiteSpace(key)) return null;
            if (!key.Trim().Any(char.IsControl)) return key.Trim();
            throw new ArgumentException("a key cannot hold a line break or another control character");
        }

        // Null for a proxy's own error, which may be JSON too.
        static Refusal ReadRefusal(string text)
        {
            try
            {
                var error = JsonValue.Parse(text);
                return error["code"].Content is string && error["message"].Content is string ? new Refusal(error) : null;
            }
            catch (FormatException)
            {
                return null;
            }
        }

        static JsonValue NewGameBody(
            string seat, string seed, JsonValue options, JsonValue profile, JsonValue loadout, JsonValue fields)
        {
            var named = PlayerBody(profile, loadout).With("seat", seat).With("seed", seed).With("options", options);
            return (fields ?? JsonValue.Null).Joined(named);
        }

        static JsonValue ClaimBody(string claimId, JsonValue profile, JsonValue loadout) =>
            PlayerBody(profile, loadout).With("claimId", claimId ?? Guid.NewGuid().ToString());

        static JsonValue PlayerBody(JsonValue profile, JsonValue loadout) =>
            JsonValue.EmptyObject.With("profile", profile).With("loadout", loadout);

        static string RunPath(string runId) => "/runs/" + Uri.EscapeDataString(runId);

        static async Task<JsonValue> ParseAnswer(Task<string> answer) =>
            JsonValue.Parse(await answer.ConfigureAwait(false));

        static bool IsTransient(Exception error) =>
            error is Refusal refusal
                ? refusal.IsTransient
                : !(error is WrongAddress) && (error is HttpRequestException || error is WebException
                    || error is IOException || error is OperationCanceledException);

        static Task Sleep(double seconds, CancellationToken cancellation) =>
            Task.Delay(TimeSpan.FromSeconds(seconds), cancellation);

        // Only a requestId makes a repeat safe, and that needs a key.
        Task<JsonValue> Create(string path, JsonValue body)
        {
            if (key == null) return Request("POST", path, body);
            if (!body["requestId"].Exists) body = body.With("requestId", Guid.NewGuid().ToString());
            return Repeat(path, body, null, CancellationToken.None);
        }

        async Task<JsonValue> WaitForSeat(
            string path, JsonValue body, string token, double pause, CancellationToken cancellation)
        {
            while (true)
            {
                try
                {
                    var answer = await Repeat(path, body, token, cancellation).ConfigureAwait(false);
                    if (answer["token"].Exists) return answer;
                    await Sleep(pause, cancellation).ConfigureAwait(false);
                }
                catch (Refusal refusal) when (refusal.IsTransient)
                {
                    await Sleep(Backoff.MaxSeconds, cancellation).ConfigureAwait(false);
                }
            }
        }

        // Posts an idempotent request until it is answered, or the patience is spent.
        async Task<JsonValue> Repeat(string path, JsonValue body, string token, CancellationToken cancellation)
        {
            var backoff = new Backoff();
            var failing = new Stopwatch();
            while (true)
            {
                try
                {
                    var answer = RequestText("POST", path, body.ToString(), token, cancellation);
                    return await ParseAnswer(answer).ConfigureAwait(false);
                }
                catch (Exception error) when (IsTransient(error))
                {
                    cancellation.ThrowIfCancellationRequested();
                    failing.Start();
                    if (failing.Elapsed.TotalSeconds >= patience) throw;
                }
                await Sleep(backoff.NextDelay(), cancellation).ConfigureAwait(false);
            }
        }

        async Task<string> RequestText(
            string method, string path, string body, string token,
            CancellationToken cancellation = default(CancellationToken))
        {
            using (var request = new HttpRequestMessage(new HttpMethod(method), $"{Url}/api/v1{path}"))
            {
                var bearer = token ?? key;
                if (bearer != null) request.Headers.Authorization = new AuthenticationHeaderValue("Bearer", bearer);
                if (token != null && key != null) request.Headers.Add("tiltyard-key", key);
                if (body != null) request.Content = new StringContent(body, Encoding.UTF8, "application/json");
                // No keep-alive: after a server restart a reused connection fails, and not every POST can be retried.
                request.Headers.ConnectionClose = true;
                using (var response = await http.SendAsync(request, cancellation).ConfigureAwait(false))
                {
                    var text = await response.Content.ReadAsStringAsync().ConfigureAwait(false);
                    if (response.IsSuccessStatusCode) return text;
                    if (ReadRefusal(text) is Refusal refusal) throw refusal;
                    // A proxy answers with a 5xx error of its own while the server is down.
                    var message = $"{method} {Url}/api/v1{path} was answered with status {(int)response.StatusCode}";
                    throw (int)response.StatusCode >= 500 ? new HttpRequestException(message) : new WrongAddress(message);
                }
            }
        }

        // Something answered that is not a Tiltyard server, so a repeat would not help.
        sealed class WrongAddress : HttpRequestException
        {
            public WrongAddress(string message) : base(message) { }
        }
    }
}
