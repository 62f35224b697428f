using System.Numerics;
using static Doorstep.Checks.Expectations;

namespace Doorstep.Checks;

/// <summary>Every member of the package that is about objects, and what a server asks of a world.</summary>
internal static class ServerTests
{
    private const uint Wolf = 1, Gate = 2, Arrow = 3, Hero = 0x50000001;
    private const PhysicsState Creature =
        PhysicsState.Creature | PhysicsState.Gravity | PhysicsState.EdgeSlide | PhysicsState.Reports;

    /// <summary>Leaves <c>no-player.rec</c> in the folder, and its hash in <c>no-player.hash</c>.</summary>
    public static void Run(World village, string town, string folder)
    {
        ObjectsKeepTheirSettings(village);
        OrdersAreCarriedOut(village);
        MissilesSweepsAndSight(village);
        ReportsWaitForOneStep(village);
        MistakesChangeNothing(village);
        RecordingBeginsAtAnyTick(village, folder);
        CellsTerrainAndMemory(town);
    }

    private static Position Street(double x, double y, double z = 94) => new(0xA9B40025, new Vector3((float)x, (float)y, (float)z));

    private static Simulation WithAWolfAndAHero(World village)
    {
        var simulation = new Simulation(village);
        simulation.Add(new ObjectSpec(Wolf, Shape.Human, Street(101, 99), Creature), name: "Wolf");
        simulation.Add(new ObjectSpec(Hero, Shape.Human, Street(101, 108), Creature | PhysicsState.Player));
        simulation.ReadReports(new Report[16]);
        return simulation;
    }

    private static List<Report> Play(this Simulation simulation, int ticks)
    {
        List<Report> reports = [];
        for (var tick = 0; tick < ticks; tick++)
        {
            simulation.Step([]);
            reports.AddRange(simulation.ReadReports(new Report[64]));
        }
        return reports;
    }

    private static void ObjectsKeepTheirSettings(World village)
    {
        using var simulation = WithAWolfAndAHero(village);
        var tilt = Quaternion.CreateFromAxisAngle(Vector3.UnitX, 0.5f);
        var crate = new ObjectSpec(Gate, Shape.Box(new Vector3(2, 2, 3)), Street(96.2, 99)) { Rotation = tilt, Scale = 2 };
        Expect(simulation.Add(crate, Placement.Forced) is { Cell: 0xA9B40025 });
        var found = simulation.GetObject(Gate);
        Expect(found is { Id: Gate, Scale: 2, Height: 6, IsActive: false } && Near(Quaternion.Dot(found.Rotation, tilt), 1));
        Span<uint> cells = stackalloc uint[8];
        Expect(cells[..simulation.GetCells(Gate, cells)] is [0xA9B4001C, 0xA9B4001D, 0xA9B40024, 0xA9B40025]);

        Expect(simulation.Place(Wolf, Street(101, 108), Placement.WithoutSliding) is null);
        Expect(simulation.Place(Wolf, Street(101, 108)) is { Y: not 108 });
        simulation.SetScale(Wolf, 0.5);
        simulation.SetRunRate(Wolf, 3);
        simulation.SetFlags(Wolf, PhysicsState.Gravity);
        Expect(simulation.GetObject(Wolf).Flags.HasFlag(PhysicsState.Creature));
        simulation.SetFlags(Wolf, Creature | PhysicsState.Ethereal);
        simulation.SetVelocity(Wolf, new Vector3(0, 0, 5));
        simulation.SetSpin(Wolf, Vector3.UnitZ);
        Expect(simulation.GetObject(Wolf) is { RunRate: 3, Flags: Creature | PhysicsState.Ethereal, Spin.Z: 1, IsActive: true });
        Expect(Near(simulation.GetObject(Wolf).Radius, 0.339));
        var motions = new Motion[4];
        Expect(simulation.GetMoving(motions) == 1 && motions[0] is { Id: Wolf, Velocity.Z: 5 });
        Expect(simulation.Play(60).Find(report => report.Kind == ReportKind.Landed) is { Id: Wolf, Velocity.Z: < -4.5f });
    }

    private static void OrdersAreCarriedOut(World village)
    {
        using var simulation = WithAWolfAndAHero(village);
        OrderResult Carry(Order order)
        {
            simulation.Steer(Wolf, order);
            return simulation.Play(200).Single(report => report.Kind == ReportKind.OrderEnded).Result;
        }
        Position Wolfs() => simulation.GetObject(Wolf).Body.Position;

        Expect(Carry(Order.TurnTo(90)) == OrderResult.Done && Wolfs().Heading == 90);
        Expect(Carry(Order.Face(Hero)) == OrderResult.Done && Wolfs().Heading == 0);
        Expect(Carry(Order.Follow(Hero) with { GiveUpDistance = 2 }) == OrderResult.GaveUp && Near(Wolfs().Y, 101, 0.1));
        Expect(Carry(Order.Follow(Hero) with { Sticky = true }) == OrderResult.Done && Near(Wolfs().Y, 106.342));
        var back = Order.MoveTo(Street(101, 99)) with { UseSizes = false, StopDistance = 1, FinalHeading = 45 };
        Expect(Carry(back) == OrderResult.Done && Wolfs() is { Heading: 45, Y: > 99.9 and <= 100 });

        simulation.Add(new ObjectSpec(Gate, Shape.Box(new Vector3(6, 0.2f, 3)), Street(101, 103)) { Door = true });
        simulation.Steer(Wolf, Order.Follow(Hero) with { Charge = true });
        Expect(simulation.Play(120).Exists(report => report is { Kind: ReportKind.Touched, Id: Wolf, Other: Gate, InContact: true }));
        Expect(simulation.GetObject(Wolf) is { HasOrder: true, Forward: 1, Turn: 0, Runs: true, Failures: > 0 });
        simulation.SetDoor(Gate, open: true);
        simulation.Play(4);
        simulation.Stop(Wolf);
        Expect(simulation.GetObject(Gate).IsOpen && !simulation.GetObject(Wolf).HasOrder);
        simulation.SetDoor(Gate, open: false);
        simulation.Stick(Wolf, Hero);
        Expect(simulation.GetObject(Gate).IsClosing && simulation.GetObject(Wolf).Sticks);
    }

    private static void MissilesSweepsAndSight(World village)
    {
        using var simulation = WithAWolfAndAHero(village);
        var (from, to) = (Street(101, 97, 95.3), Street(101, 110, 95.3));
        Span<uint> touched = stackalloc uint[16];
        var swept = simulation.Sweep(Sweep.Missile(0.05, from, to) with { Source = Wolf }, touched);
        Expect(swept is { IsClear: false, TouchedCount: 1, Hit.Id: Hero, End.Y: > 107.4 and < 107.5 } && touched[0] == Hero);
        Expect(simulation.CanSee(Wolf, Hero));

        var flags = PhysicsState.Missile | PhysicsState.AlignPath | PhysicsState.Reports;
        simulation.Add(new ObjectSpec(Arrow, Shape.Ball(0.05), from, flags) { Velocity = new Vector3(0, 30, 0), Target = Wolf });
        simulation.SetTarget(Arrow, Hero);
        Expect(simulation.Play(12) is [{ Id: Arrow, Other: Hero, Missile: true, Velocity.Y: 30 }, { Id: Hero, OtherMoved: true }]);
        Expect(simulation.GetObject(Arrow).Flags == PhysicsState.Reports);
        simulation.Remove(Arrow);

        simulation.Add(new ObjectSpec(Gate, Shape.Cylinder(1, 3), Street(101, 103)));
        Expect(!simulation.CanSee(Wolf, Hero));
        simulation.SetFlags(Gate, PhysicsState.Ethereal);
        simulation.ReadReports(new Report[16]);
        Expect(simulation.Move(Hero, Street(101, 103) with { Cell = 0xAAB30001, X = 101 - 192, Y = 103 + 192 }).Ok);
        Expect(simulation.ReadReports(new Report[16]).ToArray().Any(report => report is { Other: Gate, Ethereal: true }));
    }

    private static void ReportsWaitForOneStep(World village)
    {
        using var simulation = WithAWolfAndAHero(village);
        simulation.Steer(Wolf, Order.TurnTo(0));
        simulation.Steer(Hero, Order.TurnTo(0));
        simulation.Step([]);
        Expect(simulation.ReadReports(new Report[1]) is [{ Kind: ReportKind.OrderEnded, Id: Wolf }]);
        simulation.Step([]);
        Expect(simulation.ReadReports(new Report[1]).IsEmpty);
    }

    private static void MistakesChangeNothing(World village)
    {
        using var simulation = WithAWolfAndAHero(village);
        simulation.Remove(Hero);
        var hash = simulation.Hash;
        Expect(Throws<DoorstepException>("no object 0x50000001", () => simulation.GetObject(Hero)).Status == Status.NotFound);
        Throws<DoorstepException>("no object 0x50000001", () => simulation.Steer(Wolf, Order.Follow(Hero)));
        Throws<ArgumentException>("already", () => simulation.Add(new ObjectSpec(Wolf, Shape.Human, Street(90, 99))));
        Throws<ArgumentException>("no kind of shape", () => simulation.Add(default));
        Throws<ArgumentException>("no kind of goal", () => simulation.Steer(Wolf, default));
        Throws<ArgumentException>("NaN", () => simulation.SetVelocity(Wolf, Vector3.NaN));
        Throws<ArgumentException>("is not a door", () => simulation.SetDoor(Wolf, open: true));
        Throws<InvalidOperationException>("not recording", () => _ = simulation.RecordedHash);
        Expect(simulation.Hash == hash && Simulation.IdOfPlayer(2) == 0xFF000002);
    }

    private static void RecordingBeginsAtAnyTick(World village, string folder)
    {
        using Simulation simulation = WithAWolfAndAHero(village), twin = WithAWolfAndAHero(village);
        foreach (var run in (Simulation[])[simulation, twin])
        {
            run.Steer(Wolf, Order.Follow(Hero));
            run.Play(20);
            if (run == simulation)
            {
                run.StartRecording(Path.Combine(folder, "no-player.rec"));
            }
            run.Steer(Hero, Order.MoveTo(Street(104, 112)));
            run.Play(100);
        }
        File.WriteAllText(Path.Combine(folder, "no-player.hash"), $"{simulation.RecordedHash:x16}");
        Expect(simulation.Tick == 120 && simulation.Hash == twin.Hash);
        simulation.FinishRecording();
        Expect(simulation.Tick == 120 && simulation.Hash == twin.Hash);
    }

    private static void CellsTerrainAndMemory(string town)
    {
        using var world = World.OpenDat(town);
        var (radius, height) = world.GetSize(0x02000001);
        Expect(Near(radius, 0.679) && Near(height, 1.835));
        Expect(world.GetTerrain(Street(90, 172, 200)) is { Position: { Cell: 0xA9B40020, Z: 94 }, Walkable: true, WaterDepth: 0 });
        Expect(world.GetTerrain(new Position(0x12340001, Vector3.One)) is null);
        Expect(world.Locate(Street(90, 172, 95))?.Cell == 0xA9B40020);
        Span<uint> cells = stackalloc uint[64];
        Expect(world.GetVisibleCells(0xA9B40101, cells, out var seenOutside) > 0 && seenOutside && cells[0] >> 16 == 0xA9B4);

        Expect(world.MemoryUsed > 0);
        world.SetMemoryBudget(0);
        Expect(world.FindFloor(Street(90, 172, 95)) is { Position.Z: 94 } && world.MemoryUsed == 0);
    }
}
