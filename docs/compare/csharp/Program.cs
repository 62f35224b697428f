// An adapter for `doorstep compare`: it reads a case a line, and prints a result a line.
using System.Numerics;
using System.Text.Json;
using System.Text.Json.Nodes;
using Adapter;

while (Console.ReadLine() is string line)
{
    JsonNode input = JsonNode.Parse(line)!;
    JsonNode? contact = input["contact"];
    Body body = new()
    {
        Cell = ToCell(input["cell"]!),
        Feet = ToVector(input["from"])!.Value,
        Velocity = ToVector(input["velocity"])!.Value,
        Contact = contact is null ? null : new Contact(
            new Plane(ToVector(contact["normal"])!.Value, (float)contact["d"]!),
            ToCell(contact["cell"]!), (bool)contact["walkable"]!, (bool)contact["water"]!),
        SlidingNormal = ToVector(input["sliding_normal"]),
        Stall = (int)input["stationary_fall"]!,
    };
    // A case has `body` only if that is not the game's human.
    Mover mover = input["body"] is not JsonNode given ? Mover.Human : new Mover(
        [.. given["spheres"]!.AsArray().Select(sphere => new Sphere(ToVector(sphere!["centre"])!.Value, (float)sphere["radius"]!))],
        (float)given["step_up"]!, (float)given["step_down"]!, (float)given["elasticity"]!,
        (bool)given["gravity"]!, (bool)given["edge_slide"]!, (bool)given["inelastic"]!);

    // Call your own physics here. If your world has doors, set those that `doors` lists first.
    if (input["place"] is not null)
    {
        Console.WriteLine(JsonSerializer.Serialize(new { id = input["id"], error = "placement is not implemented" }));
        continue;
    }
    (bool ok, Vector3? collisionNormal) = input["tick"] is JsonNode tick
        ? LevelGround.Tick(mover, body, ToVector(tick["motion"])!.Value, (float?)tick["jump"], (float)tick["friction"]!)
        : LevelGround.Move(mover, body, ToVector(input["to"])!.Value);

    // Console.Out flushes after every write.
    Console.WriteLine(JsonSerializer.Serialize(new
    {
        id = input["id"],
        ok,
        cell = $"0x{body.Cell:X8}",
        pos = ToArray(body.Feet),
        velocity = ToArray(body.Velocity),
        contact = body.Contact is not Contact c ? null : new
        {
            normal = ToArray(c.Plane.Normal), d = c.Plane.D, cell = $"0x{c.Cell:X8}", walkable = c.Walkable, water = c.Water,
        },
        sliding_normal = ToArray(body.SlidingNormal),
        collision_normal = ToArray(collisionNormal),
        stationary_fall = body.Stall,
    }));
}

static uint ToCell(JsonNode id) => Convert.ToUInt32((string)id!, 16);
static Vector3? ToVector(JsonNode? n) => n is null ? null : new Vector3((float)n[0]!, (float)n[1]!, (float)n[2]!);
static float[]? ToArray(Vector3? vector) => vector is Vector3 v ? [v.X, v.Y, v.Z] : null;
