// Stands in for as much of Unity as the sample and the guide use: one thread, on which every await resumes.
using System;
using System.Collections.Concurrent;
using System.Reflection;
using System.Threading;

namespace UnityEngine
{
    public class MonoBehaviour { }

    public static class Debug
    {
        public static string LastLine = "";

        public static void Log(object message) => Console.WriteLine(LastLine = message.ToString());
    }

    sealed class PlayerLoop : SynchronizationContext
    {
        readonly ConcurrentQueue<Action> posted = new ConcurrentQueue<Action>();

        public override void Post(SendOrPostCallback callback, object state) => posted.Enqueue(() => callback(state));

        // Runs the script of the first argument's class, until it logs a line that starts with the second.
        static void Main(string[] args)
        {
            var loop = new PlayerLoop();
            SetSynchronizationContext(loop);
            var script = Activator.CreateInstance(Type.GetType(args[0]));
            Call(script, "Start");
            while (!Debug.LastLine.StartsWith(args[1]))
            {
                while (loop.posted.TryDequeue(out Action work)) work();
                Call(script, "Update");
                Thread.Sleep(1);
            }
            Call(script, "OnDestroy");
        }

        static void Call(object script, string method) =>
            script.GetType().GetMethod(method, BindingFlags.Instance | BindingFlags.NonPublic)?.Invoke(script, null);
    }
}
