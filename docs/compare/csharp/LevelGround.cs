using System.Numerics;

namespace Adapter;

/// <summary>A sphere of a body, measured from its feet.</summary>
internal readonly record struct Sphere(Vector3 Centre, float Radius);

/// <summary>The size and the behaviour of a body. Its first sphere is the foot.</summary>
internal sealed record Mover(
    Sphere[] Spheres, float StepUp, float StepDown, float Elasticity, bool Gravity, bool EdgeSlide, bool Inelastic)
{
    public static readonly Mover Human = new(
        [new(new Vector3(0, 0, 0.475f), 0.48f), new(new Vector3(0, 0, 1.35f), 0.48f)], 0.6f, 1.5f, 0.05f, true, true, false);
}

/// <summary>The ground under a body. Its plane is in the coordinates of the landblock of its own cell.</summary>
internal readonly record struct Contact(Plane Plane, uint Cell, bool Walkable, bool Water);

/// <summary>All that a body carries from one move to the next.</summary>
internal sealed class Body
{
    public uint Cell { get; set; }
    public Vector3 Feet { get; set; }
    public Vector3 Velocity { get; set; }
    public Contact? Contact { get; set; }
    public bool OnWalkable => Contact is { Walkable: true };
    public Vector3? SlidingNormal { get; set; }
    public int Stall { get; set; }
}

/// <summary>Stands in for your physics: a move and a tick in 32-bit floats, on the level ground of field.toml.</summary>
internal static class LevelGround
{
    private const float Epsilon = 0.0002f;
    private const float TickLength = 1f / 30;
    private const float Height = 94f;

    /// <summary>A whole tick: a jump if there is one, then friction and gravity, and then the move.</summary>
    public static (bool Ok, Vector3? CollisionNormal) Tick(Mover mover, Body body, Vector3 motion, float? jump, float friction)
    {
        if (jump is float rise && body.Contact is { Walkable: true } ground)
        {
            body.Contact = ground with { Walkable = false };
            body.Velocity = mover.Gravity ? (motion / TickLength) + (rise * Vector3.UnitZ) : body.Velocity;
        }
        Vector3 way = body.OnWalkable ? motion : Vector3.Zero;
        Vector3 gained = mover.Gravity && !body.OnWalkable ? -9.8f * TickLength * Vector3.UnitZ : Vector3.Zero;
        if (body.Velocity != Vector3.Zero)
        {
            Vector3 velocity = body.Velocity * MathF.Min(1, 50 / body.Velocity.Length());
            bool stops = velocity.LengthSquared() - 0.0625f < Epsilon;
            if (body.OnWalkable && velocity.Z < 0.25f)
            {
                velocity = (velocity with { Z = 0 }) * MathF.Pow(1 - friction, TickLength);
            }
            body.Velocity = stops ? Vector3.Zero : velocity;
            way += (body.Velocity + (gained / 2)) * TickLength;
        }
        body.Velocity += gained;
        if (IsTiny(way))
        {
            return (true, null);
        }
        bool walked = body.OnWalkable && motion != Vector3.Zero;
        (bool Ok, Vector3? CollisionNormal) result = Move(mover, body, body.Feet + way);
        // A walker that leaves the ground takes its pace with it.
        if (walked && !body.OnWalkable && mover.Gravity)
        {
            body.Velocity = motion / TickLength;
        }
        return result;
    }

    /// <summary>One move toward a target, in the coordinates of the body's landblock.</summary>
    public static (bool Ok, Vector3? CollisionNormal) Move(Mover mover, Body body, Vector3 target)
    {
        Sphere foot = mover.Spheres[0];
        float restingHeight = Height + foot.Radius - foot.Centre.Z;
        Vector3 feet = body.Feet;
        Vector3 way = target - feet;
        int steps = (int)MathF.Ceiling(way.Length() / foot.Radius);
        bool stands = body.Contact is not null && body.Velocity.Z <= Epsilon;
        bool landed = false;
        Vector3? slidingNormal = null;
        int stall = body.Stall;
        for (int step = 1; step <= steps; step++)
        {
            slidingNormal = null;
            Vector3 offset = stands ? way with { Z = 0 } / steps : way / steps;
            if (offset.Length() < Epsilon)
            {
                if (step == 1)
                {
                    return (false, null);
                }
                break;
            }
            Vector3 next = feet + offset;
            if (next.Z <= restingHeight + Epsilon)
            {
                next.Z = next.Z < restingHeight - Epsilon ? restingHeight : next.Z;
                landed |= !stands;
                stands = true;
            }
            slidingNormal = landed ? Vector3.Zero : null;
            stall = IsTiny(next - feet) ? stall + 1 : 0;
            feet = next;
            if (stall > 0)
            {
                break;
            }
        }

        if (stall >= 2 || (landed && !body.OnWalkable && mover.Inelastic))
        {
            body.Velocity = Vector3.Zero;
        }
        else if (landed && !body.OnWalkable && body.Velocity.Z < 0)
        {
            body.Velocity = body.Velocity with { Z = -mover.Elasticity * body.Velocity.Z };
        }
        body.Stall = stall % 3;
        body.SlidingNormal = slidingNormal;
        Place(body, feet);
        body.Contact = stands ? new Contact(new Plane(Vector3.UnitZ, -Height), body.Cell, true, false) : null;
        return (true, landed ? Vector3.UnitZ : null);
    }

    private static bool IsTiny(Vector3 v) => MathF.Max(MathF.Abs(v.X), MathF.Max(MathF.Abs(v.Y), MathF.Abs(v.Z))) < Epsilon;

    /// <summary>Puts the body in the outdoor cell under its feet, which may be in another landblock.</summary>
    private static void Place(Body body, Vector3 feet)
    {
        int east = (int)MathF.Floor(feet.X / 192);
        int north = (int)MathF.Floor(feet.Y / 192);
        body.Feet = feet - new Vector3(192 * east, 192 * north, 0);
        long landblock = (body.Cell >> 16) + (256 * east) + north;
        body.Cell = (uint)((landblock << 16) + (8 * (int)(body.Feet.X / 24)) + (int)(body.Feet.Y / 24) + 1);
    }
}
