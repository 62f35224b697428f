using System.Numerics;

namespace Adapter;

/// <summary>All that a body carries from one move to the next.</summary>
internal sealed class Body
{
    public uint Cell { get; set; }
    public Vector3 Feet { get; set; }
    public Vector3 Velocity { get; set; }
    public Plane? Contact { get; set; }
    public bool OnWalkable { get; set; }
    public Vector3? SlidingNormal { get; set; }
    public int Stall { get; set; }
}

/// <summary>Stands in for your physics: the human's move in 32-bit floats, on the level ground of field.toml.</summary>
internal static class LevelGround
{
    private const float Epsilon = 0.0002f;
    private const float Radius = 0.48f;
    private const float Elasticity = 0.05f;
    private const float Height = 94f;
    // The foot's sphere reaches 5 mm below the feet.
    private const float RestingHeight = Height + 0.005f;

    public static (bool Ok, Vector3? CollisionNormal) Move(Body body, Vector3 target)
    {
        Vector3 feet = body.Feet;
        Vector3 way = target - feet;
        int steps = (int)MathF.Ceiling(way.Length() / Radius);
        bool stands = body.Contact is not null && body.Velocity.Z <= Epsilon;
        bool landed = false;
        int stall = body.Stall;
        for (int step = 1; step <= steps; step++)
        {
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
            if (next.Z <= RestingHeight + Epsilon)
            {
                next.Z = next.Z < RestingHeight - Epsilon ? RestingHeight : next.Z;
                landed |= !stands;
                stands = true;
            }
            Vector3 moved = Vector3.Abs(next - feet);
            stall = MathF.Max(moved.X, MathF.Max(moved.Y, moved.Z)) < Epsilon ? stall + 1 : 0;
            feet = next;
            if (stall > 0)
            {
                break;
            }
        }

        if (stall >= 2)
        {
            body.Velocity = Vector3.Zero;
        }
        else if (landed && !body.OnWalkable && body.Velocity.Z < 0)
        {
            body.Velocity = body.Velocity with { Z = -Elasticity * body.Velocity.Z };
        }
        body.Stall = stall % 3;
        body.Contact = stands ? new Plane(Vector3.UnitZ, -Height) : null;
        body.OnWalkable = stands;
        body.SlidingNormal = landed ? Vector3.Zero : null;
        Place(body, feet);
        return (true, landed ? Vector3.UnitZ : null);
    }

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
