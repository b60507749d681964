// Add this script to any object in a scene. It plays the game that `tiltyard new` writes.
// Godot would compile it too, if the package is copied into a project.
#if UNITY_5_3_OR_NEWER
using System.Collections.Generic;
using Tiltyard;
using Tiltyard.Protocol;
using UnityEngine;

public class Table : MonoBehaviour
{
    public string url = "http://127.0.0.1:8000";
    public string encounterId = "sparring";
    public string seat = "hero";

    Connection game;
    Queue<Frame> frames;

    async void Start()
    {
        using (var api = new Api(url))
        {
            var combat = await api.CreateCombat(encounterId, seat);
            game = api.Connect(combat["runId"].Text, combat["token"].Text);
            frames = game.Follow();
        }
    }

    void Update()
    {
        if (game == null) return;
        game.Poll();
        // A game would take the next frame when the last one's animation has ended, and play on a click.
        if (frames.Count > 0) Show(frames.Dequeue());
        else if (game.LegalActions.Count > 0 && !game.IsSending) Play(game.LegalActions[0]);
    }

    void Show(Frame frame)
    {
        if (frame.Data is ResourceChanged change && change.Reason == "damage")
            Debug.Log($"{change.TargetId}: {change.Before} -> {change.After}");
        if (frame.Type == FrameType.RunEnded)
            Debug.Log($"winners: {string.Join(", ", frame.View.Run.Outcome.Winners)}");
    }

    async void Play(LegalAction action)
    {
        try { await game.Play(action); }
        catch (Refusal refusal) { Debug.Log(refusal.Message); }
    }

    void OnDestroy() => game?.Dispose();
}
#endif
