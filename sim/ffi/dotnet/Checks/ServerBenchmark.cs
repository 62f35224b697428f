using System.Numerics;

namespace Doorstep.Checks;

/// <summary>
/// Times a server's ticks against the bare moves of the same bodies. Creatures are sent to places and after each other,
/// doors open and close, and each missile that hits is replaced. Times are the process's CPU time.
/// </summary>
internal sealed class ServerBenchmark : IDisposable
{
    private const int Ticks = 60, WarmTicks = 150, Rounds = 9;
    private const uint FirstDoor = 0x70000000, FirstCreature = 0x80000000, FirstMissile = 0x90000000;
    private const double MissileRadius = 0.1;
    private const PhysicsState Creature =
        PhysicsState.Creature | PhysicsState.Gravity | PhysicsState.EdgeSlide | PhysicsState.Reports;
    private const PhysicsState Missile =
        PhysicsState.Missile | PhysicsState.AlignPath | PhysicsState.Gravity | PhysicsState.Reports;

    private readonly World world;
    private readonly Simulation simulation;
    private readonly SavedState start = new();
    private readonly int creatures, doors, missiles;
    private readonly Report[] reports = new Report[4096];
    private readonly Position[] homes;
    /// <summary>The creatures' bodies before the timed ticks, and how far each set out to move in each of those.</summary>
    private readonly Body[] bodies;
    private readonly Vector3[][] strides = new Vector3[Ticks][];
    /// <summary>The missiles' bodies before each timed tick.</summary>
    private readonly Body[][] flights = new Body[Ticks][];
    private uint seed = 1;

    /// <summary>A server of so many times 2,000 creatures, in a square with this side around the landblock 0xA9B4.</summary>
    private ServerBenchmark(World world, int times, float side)
    {
        (this.world, simulation) = (world, new Simulation(world));
        (creatures, doors, missiles) = (2000 * times, 300 * times, 100 * times);
        (homes, bodies) = (new Position[creatures], new Body[creatures]);
        for (var door = 0u; door < doors; door++)
        {
            var shape = Shape.Box(new Vector3(2, 0.2f, 2.5f));
            simulation.Add(new ObjectSpec(FirstDoor + door, shape, Somewhere(side)) { Door = true }, Placement.Forced);
        }
        for (var index = 0u; index < creatures; index++)
        {
            Position? placed = null;
            while (placed is null)
            {
                placed = simulation.Add(new ObjectSpec(FirstCreature + index, Shape.Human, Somewhere(side), Creature));
            }
            homes[index] = placed.Value;
        }
        // Neighbours in the list are neighbours on the ground, so that a creature has one near it to follow.
        for (var index = 1u; index < creatures; index += 4)
        {
            homes[index] = simulation.Place(FirstCreature + index, homes[index - 1]) ?? homes[index];
        }
        Enumerable.Range(0, creatures).ToList().ForEach(index => Send(FirstCreature + (uint)index));
        Enumerable.Range(0, missiles).ToList().ForEach(index => Launch(FirstMissile + (uint)index));
        Enumerable.Range(0, WarmTicks).ToList().ForEach(Tick);
        simulation.Save(start);
        NoteMoves();
    }

    public static void Run(string town)
    {
        using var hills = World.Parse("[terrain]\nrings = 4\nhill = [{ at = [96, 96], radius = 800, height = 60 }]");
        using var streets = World.OpenDat(town);
        using ServerBenchmark inTown = new(streets, 1, 380), small = new(hills, 1, 520), large = new(hills, 10, 1644);
        (string Name, ServerBenchmark Server)[] servers = [("in the town", inTown), ("on open ground", small), ("on open ground", large)];
        var rounds = Enumerable.Range(0, Rounds).Select(_ => Array.ConvertAll(servers, it => it.Server.Measure())).ToArray();
        double Median(Func<(double Tick, double Single, double Batch)[], double> of) => rounds.Select(of).Order().ElementAt(Rounds / 2);
        foreach (var (index, (name, server)) in servers.Index())
        {
            Console.WriteLine(
                $"{server.creatures} creatures, {server.doors} doors and {server.missiles} missiles {name}:"
                + $" {Median(round => round[index].Tick):F0} us a tick, {Median(round => round[index].Tick / round[index].Single):F2} times"
                + $" their bare moves, and {Median(round => round[index].Tick / round[index].Batch):F2} times those in a batch");
        }
        Console.WriteLine($"ten times as many cost {Median(round => round[2].Tick / round[1].Tick):F1} times as much");
    }

    public void Dispose()
    {
        simulation.Dispose();
        start.Dispose();
    }

    /// <summary>The CPU time of some work, in microseconds.</summary>
    public static double Time(Action work)
    {
        var before = Environment.CpuUsage.TotalTime;
        work();
        return (Environment.CpuUsage.TotalTime - before).TotalMicroseconds;
    }

    private (double Tick, double Single, double Batch) Measure()
    {
        Rewind();
        var tick = Time(() =>
        {
            var allocated = GC.GetAllocatedBytesForCurrentThread();
            for (var tick = 0; tick < Ticks; tick++)
            {
                Tick(tick);
            }
            Expectations.Expect(GC.GetAllocatedBytesForCurrentThread() == allocated);
        });
        return (tick / Ticks, TimeBareMoves(inBatch: false) / Ticks, TimeBareMoves(inBatch: true) / Ticks);
    }

    private void Rewind()
    {
        simulation.Restore(start);
        seed = 2;
        // The first call after a restore looks at every body, which a running server never does.
        simulation.CanSee(FirstCreature, FirstCreature + 1);
    }

    private void Tick(int tick)
    {
        simulation.Step([]);
        while (simulation.ReadReports(reports) is { IsEmpty: false } read)
        {
            foreach (ref readonly var report in read)
            {
                if (report.Kind == ReportKind.OrderEnded)
                {
                    Send(report.Id);
                }
                else if (report is { Id: >= FirstMissile, Kind: ReportKind.HitEnvironment or ReportKind.Touched, OtherMoved: false })
                {
                    simulation.Remove(report.Id);
                    Launch(report.Id);
                }
            }
        }
        // Each door moves every five seconds.
        for (var door = tick % 150; door < doors; door += 150)
        {
            simulation.SetDoor(FirstDoor + (uint)door, open: Next() < 0.5f);
        }
    }

    /// <summary>One creature in four follows its neighbour and sticks to it. The others go to and fro near their homes.</summary>
    private void Send(uint id)
    {
        var home = homes[id - FirstCreature];
        var place = home with { X = home.X + (30 * Next()) - 15, Y = home.Y + (30 * Next()) - 15 };
        var follows = id % 4 == 1 && Next() < 0.7f;
        var order = follows ? Order.Follow(id - 1) with { Sticky = true } : Order.MoveTo(world.GetTerrain(place)?.Position ?? home);
        simulation.Steer(id, order with { Charge = true });
    }

    private void Launch(uint id)
    {
        var (home, (sin, cos)) = (homes[(int)(Next() * creatures)], MathF.SinCos(Next() * MathF.Tau));
        var arrow = new ObjectSpec(id, Shape.Ball(MissileRadius), home with { Z = home.Z + 2 }, Missile);
        simulation.Add(arrow with { Velocity = new Vector3(20 * sin, 20 * cos, 3) }, Placement.Forced);
    }

    private void NoteMoves()
    {
        ObjectState[] States(uint first, int count) => [.. Enumerable.Range(0, count).Select(index => simulation.GetObject(first + (uint)index))];
        static Vector3 Between(Position from, Position to) => new(
            (float)(to.X - from.X + (192 * ((to.Landblock >> 8) - (from.Landblock >> 8)))),
            (float)(to.Y - from.Y + (192 * ((to.Landblock & 0xFF) - (from.Landblock & 0xFF)))),
            0);
        // A runner's stride is the same whether or not anything holds it back.
        static Vector3 Stride(ObjectState from, ObjectState to) => from is { Forward: 1, Runs: true, Sticks: false, Body.IsGrounded: true }
            ? Vector3.Transform(Vector3.UnitY, from.Rotation) * (float)(4 * from.RunRate / Simulation.TicksPerSecond)
            : Between(from.Body.Position, to.Body.Position);
        Rewind();
        var before = States(FirstCreature, creatures);
        Array.ConvertAll(before, state => state.Body).CopyTo(bodies, 0);
        for (var tick = 0; tick < Ticks; tick++)
        {
            flights[tick] = Array.ConvertAll(States(FirstMissile, missiles), state => state.Body);
            Tick(tick);
            var after = States(FirstCreature, creatures);
            (strides[tick], before) = ([.. before.Zip(after, Stride)], after);
        }
    }

    /// <summary>The same bodies try the same strides in the world alone. One that only turns makes no move.</summary>
    private double TimeBareMoves(bool inBatch)
    {
        var (walkers, batch, moving) = ((Body[])bodies.Clone(), new Body[creatures], new int[creatures]);
        var (targets, results) = (new Vector3[creatures], new MoveResult[creatures]);
        var human = Mover.Human;
        var ball = new Mover { Foot = new Sphere(Vector3.Zero, MissileRadius), Gravity = true, FreeRotation = true };
        return Time(() =>
        {
            for (var tick = 0; tick < Ticks; tick++)
            {
                var count = 0;
                for (var index = 0; index < creatures; index++)
                {
                    var stride = strides[tick][index];
                    if (stride != Vector3.Zero && inBatch)
                    {
                        (batch[count], targets[count], moving[count]) = (walkers[index], walkers[index].Position.Origin + stride, index);
                        count++;
                    }
                    else if (stride != Vector3.Zero)
                    {
                        world.Move(human, ref walkers[index], walkers[index].Position.Origin + stride);
                    }
                }
                world.MoveAll(human, batch.AsSpan(0, count), targets.AsSpan(0, count), results);
                for (var place = 0; place < count; place++)
                {
                    walkers[moving[place]] = batch[place];
                }
                foreach (var flight in flights[tick])
                {
                    var body = flight;
                    world.Move(ball, ref body, body.Position.Origin + (body.Velocity / Simulation.TicksPerSecond));
                }
            }
        });
    }

    private Position Somewhere(float side)
    {
        while (true)
        {
            var point = new Vector3(96 + (side * (Next() - 0.5f)), 96 + (side * (Next() - 0.5f)), 0);
            if (world.GetTerrain(new Position(0xA9B40001, point, 360 * Next())) is { Walkable: true, OpenSea: false } terrain)
            {
                return terrain.Position;
            }
        }
    }

    /// <summary>A number from 0 up to 1.</summary>
    private float Next()
    {
        seed = (seed * 1664525) + 1013904223;
        return (seed >> 8) / (float)(1 << 24);
    }
}
