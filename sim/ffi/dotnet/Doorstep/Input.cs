using System.Numerics;

namespace Doorstep;

/// <summary>One player's keys and mouse for one tick. An axis runs from -<see cref="Full"/> to <see cref="Full"/>.</summary>
public readonly record struct Input
{
    internal readonly DoorstepInput Raw;

    internal Input(DoorstepInput raw) => Raw = raw;

    /// <summary>An axis pushed all the way.</summary>
    public const short Full = Native.DOORSTEP_FULL;

    /// <summary>Forward, or backward if negative.</summary>
    public short Forward { get => Raw.forward; init => Raw.forward = value; }

    /// <summary>To the right, or to the left if negative.</summary>
    public short Sidestep { get => Raw.sidestep; init => Raw.sidestep = value; }

    /// <summary>Turning right at the game's rate, or left if negative.</summary>
    public short Turn { get => Raw.turn; init => Raw.turn = value; }

    /// <summary>An instant turn to the right, as from a mouse, in 1/65,536 of a full turn.</summary>
    public short Look { get => Raw.look; init => Raw.look = value; }

    /// <summary>Run, not walk.</summary>
    public bool Run { get => Raw.run; init => Raw.run = value; }
}

/// <summary>Something that a player does once. One that cannot be done just then does nothing.</summary>
public readonly record struct InputEvent
{
    private readonly DoorstepEvent raw;

    private InputEvent(Kind kind, int player, Position position = default, double value = 0, uint entity = 0)
    {
        raw = new() { kind = (uint)kind, player = (uint)player, position = position.Raw, value = value, entity = entity };
    }

    private enum Kind : uint
    {
        Join = Native.DOORSTEP_EVENT_JOIN,
        Leave = Native.DOORSTEP_EVENT_LEAVE,
        Teleport = Native.DOORSTEP_EVENT_TELEPORT,
        Jump = Native.DOORSTEP_EVENT_JUMP,
        RunRate = Native.DOORSTEP_EVENT_RUN_RATE,
        Select = Native.DOORSTEP_EVENT_SELECT,
        Deselect = Native.DOORSTEP_EVENT_DESELECT,
        Pick = Native.DOORSTEP_EVENT_PICK,
        Use = Native.DOORSTEP_EVENT_USE,
        Mark = Native.DOORSTEP_EVENT_MARK,
        Charge = Native.DOORSTEP_EVENT_CHARGE,
        Correct = Native.DOORSTEP_EVENT_CORRECT,
        CancelCharge = Native.DOORSTEP_EVENT_CANCEL_CHARGE,
        OpenDoor = Native.DOORSTEP_EVENT_OPEN_DOOR,
        CloseDoor = Native.DOORSTEP_EVENT_CLOSE_DOOR,
    }

    /// <summary>A player who is not in the world enters it here, or as near as there is room.</summary>
    public static InputEvent Join(int player, Position at) => new(Kind.Join, player, at);

    /// <summary>The player leaves the world.</summary>
    public static InputEvent Leave(int player) => new(Kind.Leave, player);

    /// <summary>The body stops, and goes here or as near as there is room.</summary>
    public static InputEvent Teleport(int player, Position to) => new(Kind.Teleport, player, to);

    /// <summary>The body goes here or as near as there is room, and keeps its velocity and its gait.</summary>
    public static InputEvent Correct(int player, Position to) => new(Kind.Correct, player, to);

    /// <summary>The jump key goes down. An animated body that stands still then keeps its place until it jumps.</summary>
    public static InputEvent Charge(int player) => new(Kind.Charge, player);

    /// <summary>The jump key is let go without a jump.</summary>
    public static InputEvent CancelCharge(int player) => new(Kind.CancelCharge, player);

    /// <summary>A grounded body jumps, with a power from 0 to 1.</summary>
    public static InputEvent Jump(int player, double power) => new(Kind.Jump, player, value: power);

    /// <summary>From now on running is at this multiple of 4 m/s, from 0 to 12.5.</summary>
    public static InputEvent RunRate(int player, double rate) => new(Kind.RunRate, player, value: rate);

    /// <summary>Selects the entity with this id, or nothing.</summary>
    public static InputEvent Select(int player, uint? entity)
    {
        return new(entity is null ? Kind.Deselect : Kind.Select, player, entity: entity ?? 0);
    }

    /// <summary>Selects what is seen from the eyes through this point of the body's landblock.</summary>
    public static InputEvent Pick(int player, Vector3 toward) => new(Kind.Pick, player, new Position(0, toward));

    /// <summary>Uses the selected entity, if it is within 4 m and in sight.</summary>
    public static InputEvent Use(int player) => new(Kind.Use, player);

    /// <summary>Opens or closes a door from anywhere, as a server does. Any player who is in the world can do it.</summary>
    public static InputEvent SetDoor(int player, uint door, bool open)
    {
        return new(open ? Kind.OpenDoor : Kind.CloseDoor, player, entity: door);
    }

    /// <summary>Says "it happened here" in a recording, which is the tick that <c>doorstep explain</c> tells.</summary>
    public static InputEvent Mark(int player) => new(Kind.Mark, player);

    /// <summary>Its kind and its player.</summary>
    public override string ToString() => $"{(Kind)raw.kind} of player {raw.player}";
}
