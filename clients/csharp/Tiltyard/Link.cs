using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Tiltyard
{
    /// <summary>One WebSocket, worked in the background. It hands over whole messages, their parts joined.</summary>
    sealed class Link
    {
        const int Replaced = 4001;
        // A paused game stops reading here, and resumes later if the server has dropped it meanwhile.
        const int MaxUnread = 1024;
        // Three missed heartbeats.
        static readonly TimeSpan Silence = TimeSpan.FromSeconds(45);

        readonly ConcurrentQueue<JsonValue> inbox = new ConcurrentQueue<JsonValue>();
        readonly ConcurrentQueue<JsonValue> outbox = new ConcurrentQueue<JsonValue>();
        readonly SemaphoreSlim room = new SemaphoreSlim(MaxUnread);
        readonly SemaphoreSlim unsent = new SemaphoreSlim(0);
        readonly CancellationTokenSource life = new CancellationTokenSource();
        readonly Task<Exception> end;

        public Link(Uri url, JsonValue hello)
        {
            Send(hello);
            end = Task.Run(() => Converse(url));
        }

        /// <summary>What ended the link, once every message before that has been taken.</summary>
        public Exception Loss => end.IsCompleted && inbox.IsEmpty ? end.Result : null;

        public bool TryTake(out JsonValue message)
        {
            if (!inbox.TryDequeue(out message)) return false;
            room.Release();
            return true;
        }

        public void Send(JsonValue message)
        {
            outbox.Enqueue(message);
            unsent.Release();
        }

        public void Close() => life.Cancel();

        async Task<Exception> Converse(Uri url)
        {
            try
            {
                using (var socket = new ClientWebSocket())
                {
                    socket.Options.Proxy = null;
                    life.CancelAfter(Silence);
                    await socket.ConnectAsync(url, life.Token);
                    var writing = Write(socket);
                    try
                    {
                        return await Read(socket);
                    }
                    catch (Exception) when (life.IsCancellationRequested)
                    {
                        return new TimeoutException($"the link stood still for {Silence.TotalSeconds} seconds");
                    }
                    finally
                    {
                        life.Cancel();
                        await writing;
                    }
                }
            }
            // Which exception a broken socket throws depends on the runtime.
            catch (Exception loss)
            {
                return loss;
            }
        }

        async Task<Exception> Read(ClientWebSocket socket)
        {
            var buffer = new ArraySegment<byte>(new byte[16 * 1024]);
            var bytes = new MemoryStream();
            var message = JsonValue.Null;
            while (true)
            {
                life.CancelAfter(Silence);
                var received = await socket.ReceiveAsync(buffer, life.Token);
                if (received.MessageType == WebSocketMessageType.Close)
                {
                    var code = (int?)received.CloseStatus;
                    if (code == Replaced) return new Disconnected("the seat has a newer connection");
                    return new IOException($"the server closed the socket with code {code}");
                }
                bytes.Write(buffer.Array, 0, received.Count);
                if (!received.EndOfMessage) continue;

                var part = JsonValue.Parse(Encoding.UTF8.GetString(bytes.ToArray()));
                bytes.SetLength(0);
                message = message.Joined(part.With("more", JsonValue.Null));
                if (part["more"].IsTrue) continue;

                await room.WaitAsync(life.Token);
                inbox.Enqueue(message);
                message = JsonValue.Null;
            }
        }

        async Task Write(ClientWebSocket socket)
        {
            try
            {
                while (true)
                {
                    await unsent.WaitAsync(life.Token);
                    outbox.TryDequeue(out JsonValue message);
                    var bytes = new ArraySegment<byte>(Encoding.UTF8.GetBytes(message.ToString()));
                    await socket.SendAsync(bytes, WebSocketMessageType.Text, true, life.Token);
                }
            }
            // The reader meets the same loss, and only it can see a close code.
            catch (Exception)
            {
            }
        }
    }
}
