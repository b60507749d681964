// Plays the goblins encounter to its end, in a loop like a game's. docs/guides/unity-and-godot.md says how to run it.
using System;
using System.Linq;
using System.Threading;
using Tiltyard;
using Tiltyard.Protocol;

static class Goblins
{
    static void Main(string[] args)
    {
        using (var api = new Api(args.FirstOrDefault() ?? "http://127.0.0.1:8000"))
        {
            var combat = api.CreateCombat("goblins", seat: "player").Result;
            using (var game = api.Connect(combat["runId"].Text, combat["token"].Text))
            {
                var frames = game.Follow();
                while (!game.Head["outcome"].Exists)
                {
                    game.Poll();
                    while (frames.Count > 0) Show(frames.Dequeue().Data);
                    if (game.LegalActions.Count > 0 && !game.IsSending) game.Play(game.LegalActions[0]);
                    Thread.Sleep(16);
                }
                Console.WriteLine($"winners: {game.Head["outcome"]["winners"]}");
            }
        }
    }

    static void Show(FrameData frame)
    {
        if (frame is ResourceChanged change && change.Reason == "damage")
            Console.WriteLine($"{change.TargetId}: {change.Before} -> {change.After}");
    }
}
