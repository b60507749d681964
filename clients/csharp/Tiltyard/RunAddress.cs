using System;
using System.Net;
using System.Net.Http;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

namespace Tiltyard
{
    /// <summary>Where a run is served.</summary>
    sealed class RunAddress
    {
        static readonly TimeSpan CheckTimeout = TimeSpan.FromSeconds(2);

        readonly string runId, runUrl;

        public RunAddress(string serverUrl, string runId)
        {
            this.runId = runId;
            runUrl = $"{Api.NormalizeUrl(serverUrl)}/api/v1/runs/{Uri.EscapeDataString(runId)}";
            SocketUrl = new Uri($"ws{runUrl.Substring("http".Length)}/ws");
        }

        public Uri SocketUrl { get; }

        /// <summary>
        /// Null unless the address is wrong. A WebSocket hides why it failed, so this asks over HTTP.
        /// A token would count as the seat's arrival.
        /// </summary>
        public async Task<Disconnected> FindMistake()
        {
            if (!Regex.IsMatch(runId, @"\A[A-Za-z0-9_-]+\z")) return new Disconnected($"{SocketUrl} has no run's id");
            try
            {
                using (var http = new HttpClient(new HttpClientHandler { UseProxy = false }) { Timeout = CheckTimeout })
                using (var answer = await http.GetAsync(runUrl))
                    return answer.StatusCode == HttpStatusCode.NotFound
                        ? new Disconnected($"{runUrl} was answered with status 404")
                        : null;
            }
            // The server is down. Which exception says so depends on the runtime.
            catch (Exception)
            {
                return null;
            }
        }
    }
}
