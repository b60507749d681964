using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Tiltyard
{
    /// <summary>One WebSocket that runs on background tasks. It joins parts, and queues complete messages.</summary>
    sealed class BackgroundSocket
    {
        const int ReplacedCloseCode = 4001;
        // Reading stops at this many messages, as in a paused game. If the server then drops it, it resumes later.
        const int MaxUnread = 1024;
        // A socket that misses three heartbeats counts as lost.
        static readonly TimeSpan SilenceTimeout = TimeSpan.FromSeconds(45);

        readonly ConcurrentQueue<JsonValue> inbox = new ConcurrentQueue<JsonValue>();
        readonly ConcurrentQueue<JsonValue> outbox = new ConcurrentQueue<JsonValue>();
        readonly SemaphoreSlim inboxSpace = new SemaphoreSlim(MaxUnread);
        readonly SemaphoreSlim outboxCount = new SemaphoreSlim(0);
        readonly CancellationTokenSource cancellation = new CancellationTokenSource();
        readonly Task<Exception> runTask;
        bool hasOpened;

        /// <param name="checksAddress">If the socket does not open, find out whether the address is wrong.</param>
        public BackgroundSocket(RunAddress address, JsonValue hello, bool checksAddress)
        {
            Send(hello);
            runTask = Task.Run(async () =>
            {
                var error = await RunSocket(address.SocketUrl);
                return hasOpened || !checksAddress ? error : await address.FindMistake() ?? error;
            });
        }

        /// <summary>Why the socket ended. It is null until every message has been taken.</summary>
        public Exception Error => runTask.IsCompleted && inbox.IsEmpty ? runTask.Result : null;

        public bool TryTake(out JsonValue message)
        {
            if (!inbox.TryDequeue(out message)) return false;
            inboxSpace.Release();
            return true;
        }

        public void Send(JsonValue message)
        {
            outbox.Enqueue(message);
            outboxCount.Release();
        }

        public void Close() => cancellation.Cancel();

        async Task<Exception> RunSocket(Uri url)
        {
            try
            {
                using (var socket = new ClientWebSocket())
                {
                    socket.Options.Proxy = null;
                    cancellation.CancelAfter(SilenceTimeout);
                    await socket.ConnectAsync(url, cancellation.Token);
                    hasOpened = true;
                    var writing = WriteLoop(socket);
                    try
                    {
                        return await ReadLoop(socket);
                    }
                    catch (Exception) when (cancellation.IsCancellationRequested)
                    {
                        return new TimeoutException($"the link stood still for {SilenceTimeout.TotalSeconds} seconds");
                    }
                    finally
                    {
                        cancellation.Cancel();
                        await writing;
                    }
                }
            }
            // Which exception a broken socket throws depends on the runtime.
            catch (Exception error)
            {
                return error;
            }
        }

        async Task<Exception> ReadLoop(ClientWebSocket socket)
        {
            var buffer = new ArraySegment<byte>(new byte[16 * 1024]);
            var bytes = new MemoryStream();
            var message = JsonValue.Null;
            while (true)
            {
                cancellation.CancelAfter(SilenceTimeout);
                var received = await socket.ReceiveAsync(buffer, cancellation.Token);
                if (received.MessageType == WebSocketMessageType.Close)
                {
                    var code = (int?)received.CloseStatus;
                    if (code == ReplacedCloseCode) return new Disconnected("the seat has a newer connection");
                    return new IOException($"the server closed the socket with code {code}");
                }
                bytes.Write(buffer.Array, 0, received.Count);
                if (!received.EndOfMessage) continue;

                var part = JsonValue.Parse(Encoding.UTF8.GetString(bytes.ToArray()));
                bytes.SetLength(0);
                message = message.Joined(part.With("more", JsonValue.Null));
                if (part["more"].IsTrue) continue;

                await inboxSpace.WaitAsync(cancellation.Token);
                inbox.Enqueue(message);
                message = JsonValue.Null;
            }
        }

        async Task WriteLoop(ClientWebSocket socket)
        {
            try
            {
                while (true)
                {
                    await outboxCount.WaitAsync(cancellation.Token);
                    outbox.TryDequeue(out JsonValue message);
                    var bytes = new ArraySegment<byte>(Encoding.UTF8.GetBytes(message.ToString()));
                    await socket.SendAsync(bytes, WebSocketMessageType.Text, true, cancellation.Token);
                }
            }
            // ReadLoop gets the same error and reports it, because only it can see the close code.
            catch (Exception)
            {
            }
        }
    }
}
