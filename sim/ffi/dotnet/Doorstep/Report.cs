using System.Numerics;

namespace Doorstep;

/// <summary>The kinds of <see cref="Report"/>. A later release may add more.</summary>
public enum ReportKind
{
    /// <summary>The object began to touch <see cref="Report.Other"/>. It needs <see cref="PhysicsState.Reports"/>.</summary>
    Touched = (int)DoorstepReportKind.Touched,
    /// <summary>The object no longer touches <see cref="Report.Other"/>. It needs the same flag.</summary>
    TouchEnded = (int)DoorstepReportKind.TouchEnded,
    /// <summary>The object landed, or met the fixed world while in the air. It needs the same flag.</summary>
    HitEnvironment = (int)DoorstepReportKind.HitEnvironment,
    /// <summary>The object jumped, or walked or slid off its ground.</summary>
    LeftGround = (int)DoorstepReportKind.LeftGround,
    /// <summary>The object came to stand on walkable ground.</summary>
    Landed = (int)DoorstepReportKind.Landed,
    /// <summary>A move took the object from <see cref="Report.OldCell"/> to <see cref="Report.Cell"/>.</summary>
    ChangedCell = (int)DoorstepReportKind.ChangedCell,
    /// <summary>The object's order ended, with <see cref="Report.Result"/>.</summary>
    OrderEnded = (int)DoorstepReportKind.OrderEnded,
    /// <summary>The object has stopped, and has no more ticks until a command moves it.</summary>
    CameToRest = (int)DoorstepReportKind.CameToRest,
    /// <summary>A player used <see cref="Report.Other"/>.</summary>
    Used = (int)DoorstepReportKind.Used,
}

/// <summary>Why an order ended.</summary>
public enum OrderResult
{
    /// <summary>All of it was carried out.</summary>
    Done = (int)DoorstepOrderResult.Done,
    /// <summary>The creature went further than the give-up distance.</summary>
    GaveUp = (int)DoorstepOrderResult.GaveUp,
    /// <summary>The object that the order is about teleported or left the world.</summary>
    LostGoal = (int)DoorstepOrderResult.LostGoal,
    /// <summary>The creature itself teleported or left the world, or it is a player who pressed a key.</summary>
    Cancelled = (int)DoorstepOrderResult.Cancelled,
}

/// <summary>Something that happened to an object. What its kind does not name is zero.</summary>
public readonly record struct Report
{
    internal readonly DoorstepReport Raw;

    internal Report(DoorstepReport raw) => Raw = raw;

    /// <summary>What happened.</summary>
    public ReportKind Kind => (ReportKind)Raw.kind;

    /// <summary>The object that is told.</summary>
    public uint Id => Raw.@object;

    /// <summary>The other object.</summary>
    public uint Other => Raw.other;

    /// <summary>Before any bounce. In a touch it is that of the object that moved, less the other's.</summary>
    public Vector3 Velocity => Raw.velocity;

    /// <summary>The cell that the object was in.</summary>
    public uint OldCell => Raw.old_cell;

    /// <summary>The cell that the object is in.</summary>
    public uint Cell => Raw.cell;

    /// <summary>Why its order ended.</summary>
    public OrderResult Result => (OrderResult)Raw.result;

    /// <summary>In a touch, it was the other object that moved.</summary>
    public bool OtherMoved => Raw.other_moved;

    /// <summary>In a touch, the object that was run into is ethereal.</summary>
    public bool Ethereal => Raw.ethereal;

    /// <summary>In a touch, the object that moved was a missile.</summary>
    public bool Missile => Raw.missile;

    /// <summary>In a touch or a hit on the environment, the object was on the ground before the move.</summary>
    public bool InContact => Raw.in_contact;

    /// <summary>In a touch, so was the other object.</summary>
    public bool OtherInContact => Raw.other_in_contact;
}
