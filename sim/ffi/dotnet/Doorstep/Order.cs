using static Doorstep.Native;

namespace Doorstep;

/// <summary>Tells a creature where to turn or go. It finds no path, and pushes on if it is blocked.</summary>
public readonly record struct Order
{
    internal readonly DoorstepOrder Raw;

    internal Order(DoorstepOrder raw) => Raw = raw;

    /// <summary>Turn on the spot to a heading, in degrees clockwise from north.</summary>
    public static Order TurnTo(double heading) => Of(DOORSTEP_GOAL_TURN_TO_HEADING, at: new Position { Heading = heading });

    /// <summary>Turn on the spot to face an object.</summary>
    public static Order Face(uint id) => Of(DOORSTEP_GOAL_TURN_TO_OBJECT, id);

    /// <summary>Turn to a position and go there.</summary>
    public static Order MoveTo(Position position) => Of(DOORSTEP_GOAL_MOVE_TO_POSITION, at: position);

    /// <summary>Turn to an object and go to it, following it if it moves.</summary>
    public static Order Follow(uint id) => Of(DOORSTEP_GOAL_MOVE_TO_OBJECT, id);

    /// <summary>The creature has arrived when it is this many metres off. The default is 0.6.</summary>
    public double StopDistance { get => Raw.stop_distance; init => Raw.stop_distance = value; }

    /// <summary>With <see cref="Away"/>, the creature retreats until it is this far off.</summary>
    public double LeastDistance { get => Raw.least_distance; init => Raw.least_distance = value; }

    /// <summary>The order fails when the creature is further than this from where the order was given.</summary>
    public double? GiveUpDistance
    {
        get => Raw.gives_up ? Raw.give_up_distance : null;
        init => (Raw.gives_up, Raw.give_up_distance) = (value.HasValue, value.GetValueOrDefault());
    }

    /// <summary>Multiplies the speed of walking, running and turning. It is above 0, and at most 10.</summary>
    public double Speed { get => Raw.speed; init => Raw.speed = value; }

    /// <summary>A creature that may both walk and run runs if it has further than this to go. The default is 15.</summary>
    public double RunThreshold { get => Raw.run_threshold; init => Raw.run_threshold = value; }

    /// <summary>Where to face on arrival. In a move to an object it is counted from the first bearing.</summary>
    public double? FinalHeading
    {
        get => Raw.has_final_heading ? Raw.final_heading : null;
        init => (Raw.has_final_heading, Raw.final_heading) = (value.HasValue, value.GetValueOrDefault());
    }

    /// <summary>The creature may walk, as it may by default.</summary>
    public bool MayWalk { get => Raw.may_walk; init => Raw.may_walk = value; }

    /// <summary>The creature may run, as it may by default.</summary>
    public bool MayRun { get => Raw.may_run; init => Raw.may_run = value; }

    /// <summary>The creature runs, however near the goal is.</summary>
    public bool Charge { get => Raw.charge; init => Raw.charge = value; }

    /// <summary>It is on by default. With <see cref="Away"/> too, the creature backs off from a goal that is too near.</summary>
    public bool Towards { get => Raw.towards; init => Raw.towards = value; }

    /// <summary>Without <see cref="Towards"/>, the creature turns its back on the goal and flees.</summary>
    public bool Away { get => Raw.away; init => Raw.away = value; }

    /// <summary>Distances are between the bodies' cylinders, as they are by default, and not their origins.</summary>
    public bool UseSizes { get => Raw.use_sizes; init => Raw.use_sizes = value; }

    /// <summary>On reaching or facing an object, the creature sticks to it for a second.</summary>
    public bool Sticky { get => Raw.sticky; init => Raw.sticky = value; }

    private static Order Of(uint goal, uint id = 0, Position at = default)
    {
        return new(doorstep_order_default() with { goal = goal, @object = id, position = at.Raw });
    }
}
