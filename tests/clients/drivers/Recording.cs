using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Tiltyard;

// A connection, and what its events have told.
sealed class Recording
{
    public readonly Connection Connection;
    public readonly Queue<Frame> Frames;
    public readonly List<JsonValue> Updates = new List<JsonValue>();
    public bool SawAnotherThread;

    readonly Thread caller = Thread.CurrentThread;
    readonly List<JsonValue> signals = new List<JsonValue>(), refusedSignals = new List<JsonValue>();
    JsonValue presence = JsonValue.EmptyObject;

    public Recording(Connection connection, List<JsonValue> warnings)
    {
        Connection = connection;
        Frames = connection.Follow();
        connection.Updated += update => Record(Updates, $"{update["kind"].Text} {update["sequence"]}");
        connection.Interrupted += cause => { if (cause is OutOfStep) Record(warnings, cause.Message); };
        connection.SignalReceived += signal => Record(signals, $"{signal["seatId"].Text} {signal["name"].Text}");
        connection.SignalRefused += refusal => Record(refusedSignals, refusal.Code);
        connection.PresenceChanged += KeepPresence;
    }

    public JsonValue Told =>
        presence.With("signals", JsonValue.List(signals)).With("refusedSignals", JsonValue.List(refusedSignals));

    void KeepPresence()
    {
        var clocks = Connection.Clocks.Fields.Keys.Aggregate(
            JsonValue.EmptyObject, (found, seat) => found.With(seat, Connection.ClockOf(seat).Running ?? ""));
        presence = JsonValue.EmptyObject
            .With("present", JsonValue.List(Connection.Present)).With("profiles", Connection.Profiles)
            .With("waitingFor", JsonValue.List(Connection.WaitingFor))
            .With("absent", JsonValue.List(Connection.Absent)).With("rematch", JsonValue.List(Connection.Rematch))
            .With("allowsRematch", Connection.AllowsRematch).With("clocks", clocks);
        if (Connection.JoinMilliseconds is long left) presence = presence.With("joinMilliseconds", left);
    }

    void Record(List<JsonValue> list, string what)
    {
        list.Add(what);
        SawAnotherThread |= Thread.CurrentThread != caller;
    }
}
