using System.Numerics;

namespace Doorstep;

/// <summary>One player's keys and mouse for one tick. An axis runs from -<see cref="Full"/> to <see cref="Full"/>.</summary>
public readonly record struct Input
{
    /// <summary>An axis pushed all the way.</summary>
    public const short Full = short.MaxValue;

    /// <summary>Forward, or backward if negative.</summary>
    public short Forward { get; init; }

    /// <summary>To the right, or to the left if negative.</summary>
    public short Sidestep { get; init; }

    /// <summary>Turning right at the game's rate, or left if negative.</summary>
    public short Turn { get; init; }

    /// <summary>An instant turn to the right, as from a mouse, in 1/65,536 of a full turn.</summary>
    public short Look { get; init; }

    /// <summary>Run, not walk.</summary>
    public bool Run { get; init; }
}

/// <summary>Something that a player does once. One that cannot be done just then does nothing.</summary>
public readonly record struct InputEvent
{
    private readonly Position position;
    private readonly double value;
    private readonly Kind kind;
    private readonly int player;
    private readonly uint entity;

    private InputEvent(Kind kind, int player, Position position = default, double value = 0, uint entity = 0)
    {
        (this.kind, this.player, this.position, this.value, this.entity) = (kind, player, position, value, entity);
    }

    private enum Kind
    {
        Join = 1, Leave, Teleport, Jump, RunRate, Select, Deselect, Pick, Use, Mark, Charge, Correct, CancelCharge,
        OpenDoor, CloseDoor,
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
    public override string ToString() => $"{kind} of player {player}";
}
