// An adapter for `doorstep compare`: it reads a case a line, and prints a result a line.
using System.Numerics;
using System.Text.Json;
using System.Text.Json.Nodes;
using Adapter;

while (Console.ReadLine() is string line)
{
    JsonNode input = JsonNode.Parse(line)!;
    Body body = new()
    {
        Cell = Convert.ToUInt32((string)input["cell"]!, 16),
        Feet = ToVector(input["from"])!.Value,
        Velocity = ToVector(input["velocity"])!.Value,
        Contact = input["contact"] is JsonNode plane ? new Plane(ToVector(plane["normal"])!.Value, (float)plane["d"]!) : null,
        OnWalkable = (bool?)input["contact"]?["walkable"] ?? false,
        SlidingNormal = ToVector(input["sliding_normal"]),
        Stall = (int)input["stationary_fall"]!,
    };

    // Call your own physics here.
    (bool ok, Vector3? collisionNormal) = LevelGround.Move(body, ToVector(input["to"])!.Value);

    // Console.Out flushes after every write.
    Console.WriteLine(JsonSerializer.Serialize(new
    {
        id = input["id"],
        ok,
        cell = $"0x{body.Cell:X8}",
        pos = ToArray(body.Feet),
        velocity = ToArray(body.Velocity),
        contact = body.Contact is Plane p ? new { normal = ToArray(p.Normal), d = p.D, walkable = body.OnWalkable } : null,
        sliding_normal = ToArray(body.SlidingNormal),
        collision_normal = ToArray(collisionNormal),
        stationary_fall = body.Stall,
    }));
}

static Vector3? ToVector(JsonNode? n) => n is null ? null : new Vector3((float)n[0]!, (float)n[1]!, (float)n[2]!);
static float[]? ToArray(Vector3? vector) => vector is Vector3 v ? [v.X, v.Y, v.Z] : null;
