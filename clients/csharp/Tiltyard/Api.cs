using System;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading.Tasks;

namespace Tiltyard
{
    /// <summary>A server's HTTP routes. A task fails with a Refusal when the server refuses.</summary>
    public sealed class Api : IDisposable
    {
        readonly string adminKey;
        readonly HttpClient http = new HttpClient(new HttpClientHandler { UseProxy = false })
        {
            Timeout = TimeSpan.FromSeconds(30),
        };

        public Api(string url = "http://127.0.0.1:8000", string adminKey = null)
        {
            Url = NormalizeUrl(url);
            this.adminKey = adminKey;
        }

        public string Url { get; }

        /// <summary>Gives runId, combatId, spectatorToken, invites, and a token if a seat was named.</summary>
        public Task<JsonValue> CreateCombat(
            string encounterId, string seat = null, string seed = null, JsonValue options = null) =>
            Request("POST", "/combats", NewGameBody(seed, options).With("encounterId", encounterId).With("seat", seat));

        /// <summary>Gives runId, ownerToken, spectatorToken, and invites if the mode begins with them.</summary>
        public Task<JsonValue> CreateRun(string modeId, string seed = null, JsonValue options = null) =>
            Request("POST", "/runs", NewGameBody(seed, options).With("modeId", modeId));

        /// <summary>Gives seatId and token. An invite works again only with the same claimId.</summary>
        public Task<JsonValue> Claim(string runId, string invite, string claimId = null)
        {
            claimId = claimId ?? Guid.NewGuid().ToString();
            var claim = JsonValue.EmptyObject.With("invite", invite).With("claimId", claimId);
            return Request("POST", RunPath(runId) + "/seats", claim);
        }

        /// <summary>Returns at once. The connection opens as you poll it.</summary>
        public Connection Connect(string runId, string token, bool details = false, double patience = 60) =>
            new Connection(Url, runId, token, details, patience);

        /// <summary>The run's whole state as text, now or at an earlier sequence. Any client can import it.</summary>
        public Task<string> ExportSave(string runId, string token, long? sequence = null)
        {
            var query = sequence == null ? "" : $"?sequence={sequence}";
            return RequestText("GET", RunPath(runId) + "/save" + query, null, token);
        }

        /// <summary>Starts a new run from a save's text, and gives what CreateRun does.</summary>
        public Task<JsonValue> ImportSave(string save) => ParseAnswer(RequestText("POST", "/runs/import", save, null));

        /// <summary>Calls any route below /api/v1, with the token or else the admin key.</summary>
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

        static JsonValue NewGameBody(string seed, JsonValue options) =>
            JsonValue.EmptyObject.With("seed", seed).With("options", options);

        static string RunPath(string runId) => "/runs/" + Uri.EscapeDataString(runId);

        static async Task<JsonValue> ParseAnswer(Task<string> answer) =>
            JsonValue.Parse(await answer.ConfigureAwait(false));

        async Task<string> RequestText(string method, string path, string body, string token)
        {
            using (var request = new HttpRequestMessage(new HttpMethod(method), $"{Url}/api/v1{path}"))
            {
                var bearer = token ?? adminKey;
                if (bearer != null) request.Headers.Authorization = new AuthenticationHeaderValue("Bearer", bearer);
                if (body != null) request.Content = new StringContent(body, Encoding.UTF8, "application/json");
                // No keep-alive: after a server restart a reused connection fails, and a POST cannot be retried.
                request.Headers.ConnectionClose = true;
                using (var response = await http.SendAsync(request).ConfigureAwait(false))
                {
                    var text = await response.Content.ReadAsStringAsync().ConfigureAwait(false);
                    var isJson = response.Content.Headers.ContentType?.MediaType == "application/json";
                    if (isJson && !response.IsSuccessStatusCode) throw new Refusal(JsonValue.Parse(text));
                    response.EnsureSuccessStatusCode();
                    return text;
                }
            }
        }
    }
}
