using System.Numerics;
using System.Text;
using static Doorstep.Checks.Expectations;

namespace Doorstep.Checks;

/// <summary>Every member of the package that <see cref="ServerTests"/> leaves.</summary>
internal static class Tests
{
    private static readonly Position Street = new(0xA9B40025, new Vector3(101, 99, 94));
    private static readonly Position ByTheKitchen = Position.Parse("0xA9B4010A [102.5 132.6 94.03]");
    private static readonly Vector3 InTheKitchen = new(102.5f, 135.8f, 94.03f);
    private static readonly Input Forward = new() { Forward = Input.Full };

    /// <summary>Leaves <c>midway.rec</c> and <c>move.jsonl</c> in the folder, for the command to read.</summary>
    public static void Run(string town, string folder)
    {
        using var village = World.OpenVillage();
        ValuesHaveTheirFields(village);
        DoorsAndBodiesBlock(village);
        RaysFloorsAndTheCamera(village);
        PlayersUseThings(village);
        BodySpecsTakeEffect(village);
        RestoringRepeatsARun(village, folder);
        MistakesThrow(village, folder);
        BatchesAgreeAndNothingIsAllocated(town);
        WorldFilesOpen(town, folder);
        ServerTests.Run(village, town, folder);
        Console.WriteLine("the package passes its tests");
    }

    private static void ValuesHaveTheirFields(World village)
    {
        var human = village.GetMover(0x02000001);
        Expect(human == Mover.Human && BodySpec.Human.Mover == human);
        Expect(human is { FreeRotation: true, Gravity: true, EdgeSlide: true, Inelastic: false, Ethereal: false });
        Expect(Near(human.Foot.Radius, 0.48) && Near(human.Head!.Value.Centre.Z, 1.35));
        Expect(Near(human.StepUp, 0.6) && Near(human.StepDown, 1.5) && Near(human.Elasticity, 0.05));
        Expect(BodySpec.Human is { Scale: 1, Burden: 0, RunSkill: 0, JumpSkill: 300, Animated: false });
        Expect(Near(BodySpec.Human.Friction, 0.95));

        var position = Position.Parse("Your location is: 0xA9B40147 [141.0 10.0 90.5] 0.707107 0 0 -0.707107");
        Expect(position is { Cell: 0xA9B40147, Landblock: 0xA9B4, X: 141, Y: 10, Z: 90.5, Heading: 90 });
        Expect(Position.Parse(position.ToString()) == position && !Position.TryParse(null, out _));
        Expect(village.Start?.Landblock == 0xA9B4);
    }

    private static void DoorsAndBodiesBlock(World village)
    {
        Outcome Enter(Mover mover, params ReadOnlySpan<Neighbour> others)
        {
            var body = new Body(ByTheKitchen);
            return village.Move(mover, ref body, InTheKitchen, others);
        }

        var door = village.GetEntities(0xA9B4).Single(entity => entity.Name == "Kitchen door");
        Expect(door is { Kind: EntityKind.Door, IsOpen: false } && Near(door.Origin.Z, 94.02, 0.1));
        Expect(Enter(Mover.Human) is { Hit: { Owner: Owner.Entity } hit, CollisionNormal.Y: < -0.9f } && hit.Id == door.Id);
        Expect(Enter(Mover.Human with { Ethereal = true }).Hit is null);

        village.SetDoor(door.Id, open: true);
        village.SetDoor(door.Id, open: true);
        Expect(village.GetEntities(0xA9B4).Single(entity => entity.Id == door.Id).IsOpen);
        Expect(Enter(Mover.Human) is { Ok: true, Hit: null });
        Expect(Task.Factory.StartNew(() => Enter(Mover.Human), TaskCreationOptions.LongRunning).Result.Hit is null);
        Neighbour far = new(6, Street, Mover.Human), cook = new(7, ByTheKitchen with { Y = 134 }, Mover.Human);
        Expect(Enter(Mover.Human, far, cook).Hit is { Owner: Owner.Body, Id: 7, Polygon: null });
        village.SetDoor(door.Id, open: false);
    }

    private static void RaysFloorsAndTheCamera(World village)
    {
        var eyes = ByTheKitchen with { Z = 95.5 };
        var wall = village.CastRay(eyes.Cell, eyes.Origin, new Vector3(0, 0, -10))!.Value;
        Expect(wall.Hit is { Owner: Owner.Cell, Id: 0xA9B4010A, Polygon: not null } && wall.Hit.Normal == Vector3.UnitZ);
        Expect(Near(wall.Distance, 1.48) && Near(wall.Point.Z, 94.02));
        Expect(village.CastRay(Street.Cell, Street.Origin + Vector3.UnitZ, Vector3.UnitZ) is null);

        Expect(village.FindFloor(eyes) is { Walkable: true, Position: { Cell: 0xA9B4010A } floor } && Near(floor.Z, 94.02));
        Expect(village.FindFloor(eyes, range: 1) is null);
        Expect(village.PlaceCamera(ByTheKitchen, ByTheKitchen.Origin + (20 * Vector3.UnitZ)).Z is > 95.5 and < 100);
    }

    private static void PlayersUseThings(World village)
    {
        using var simulation = new Simulation(village);
        simulation.Spawn(BodySpec.Human, Street);
        var second = simulation.Spawn(BodySpec.Human, ByTheKitchen);
        Entity Door() => simulation.GetEntities(0xA9B4).Single(entity => entity.Name == "Kitchen door");
        Player After(params ReadOnlySpan<InputEvent> events)
        {
            simulation.Step([], events);
            return simulation.GetPlayer(second);
        }

        Expect(After(InputEvent.Pick(second, new Vector3(102.5f, 137, 95.2f))).Selection == Door().Id);
        Expect(After(InputEvent.Select(second, null)).Selection is null);
        Expect(After(InputEvent.Select(second, Door().Id), InputEvent.Use(second)).Selection == Door().Id && Door().IsOpen);
        After(InputEvent.SetDoor(0, Door().Id, open: false));
        Expect(!Door().IsOpen);
        After(InputEvent.SetDoor(0, Door().Id, open: true));
        Expect(Door().IsOpen);
        Expect(After(InputEvent.RunRate(second, 3)).RunRate == 3);
        Expect(!After(InputEvent.Leave(second)).Present);
        Expect(After(InputEvent.Join(second, Street)) is { Present: true, Body: { IsGrounded: true, Position.Y: 99 } });
        Expect(After(InputEvent.Jump(second, 1)).Body is { IsGrounded: false, Velocity.Z: > 8 });
        Expect(After(InputEvent.Correct(second, Street with { Z = 97 })).Body is { Position.Z: > 97, Velocity.Z: > 8 });
        Expect(After(InputEvent.Teleport(second, ByTheKitchen)).Body.Position.Cell == ByTheKitchen.Cell);
        Expect(simulation is { Tick: 11, PlayerCount: 2 });
    }

    private static void BodySpecsTakeEffect(World village)
    {
        Position After(BodySpec spec, Input input, params ReadOnlySpan<InputEvent> first)
        {
            using var simulation = new Simulation(village);
            simulation.Spawn(spec, Street);
            simulation.Step([], first);
            simulation.Hold(input, 15);
            return simulation.GetPlayer(0).Body.Position;
        }

        var (human, run) = (BodySpec.Human, Forward with { Run = true });
        Expect(Near(After(human, run).Y, 101) && Near(After(human with { RunSkill = 800 }, run).Y, 108, 0.01));
        Expect(Near(After(human with { Scale = 0.5 }, run).Y, 100));
        var animated = human with { Animated = true };
        Expect(After(animated, run).Y > 100 && !Near(After(animated, run).Y, 101));
        Expect(After(animated, run, InputEvent.Charge(0)).Y == 99);
        Expect(After(animated, run, InputEvent.Charge(0), InputEvent.CancelCharge(0)) == After(animated, run));
        Expect(After(human, new Input { Sidestep = Input.Full }).X > 101.1);
        Expect(After(human, new Input { Look = 1024 }).Heading == 15 * 360.0 / 64);
    }

    private static void RestoringRepeatsARun(World village, string folder)
    {
        using var simulation = new Simulation(village);
        using var saved = new SavedState();
        var body = new Body(Street with { Z = 94.2 });
        File.WriteAllText(Path.Combine(folder, "move.jsonl"), body.DescribeMove(Street.Origin - Vector3.UnitZ));
        village.Move(Mover.Human, ref body, Street.Origin - Vector3.UnitZ);
        Expect(simulation.GetPlayer(simulation.AddBody(BodySpec.Human with { Animated = true }, body)).Body == body);
        simulation.Hold(Forward, 10);
        simulation.Save(saved);
        Expect(saved.Tick == 10 && saved.Hash == simulation.Hash);
        simulation.Hold(Forward, 20);
        var hash = simulation.Hash;

        simulation.Restore(saved);
        simulation.StartRecording(Path.Combine(folder, "midway.rec"));
        simulation.Hold(Forward, 4);
        simulation.Step([Forward], InputEvent.Mark(0));
        simulation.Hold(Forward, 15);
        Throws<InvalidOperationException>("recording", () => simulation.Restore(saved));
        simulation.FinishRecording();
        Expect(simulation.Hash == hash && hash != saved.Hash);
        File.WriteAllText(Path.Combine(folder, "midway.y"), $"{simulation.GetPlayer(0).Body.Position.Y}");
    }

    private static void MistakesThrow(World village, string folder)
    {
        var (body, lost) = (new Body(Street), new Body(Street with { Cell = 0x12340001 }));
        Throws<ArgumentException>("`target` cannot be NaN", () => village.Move(Mover.Human, ref body, Vector3.NaN));
        Throws<ArgumentException>("radius", () => village.Move(default, ref body, Street.Origin));
        var unmade = new MoveResult[1];
        Throws<ArgumentException>("radius", () => village.MoveAll(default, new[] { body }, new[] { Street.Origin }, unmade));
        Expect(unmade[0].Status == Status.InvalidArgument);
        Expect(Throws<DoorstepException>("0x12340001", () => village.Move(Mover.Human, ref lost, Street.Origin)).Status
            == Status.NotFound);
        Throws<ArgumentOutOfRangeException>("targets", () => village.MoveAll(Mover.Human, [body], [], new MoveResult[1]));
        var results = new MoveResult[2];
        Throws<DoorstepException>("move 1", () => village.MoveAll(Mover.Human, [body, lost], [Street.Origin, default], results));
        Expect(results is [{ Status: Status.Ok }, { Status: Status.NotFound }]);

        Throws<FormatException>("3 numbers", () => Position.Parse("0xA9B40025 [1 2]"));
        Throws<ArgumentException>("the rules are", () => World.OpenVillage("newest"));
        Throws<ArgumentNullException>("folder", () => World.OpenDat(null!));
        Throws<ArgumentException>("null character", () => World.OpenDat("a\0b"));
        Throws<IOException>("client_cell_1.dat", () => World.OpenDat(folder));
        Throws<DoorstepException>("hüt.toml: line 2", () => World.Parse("\nx = [", "hüt.toml"));
        var gone = World.OpenVillage("original");
        gone.Dispose();
        Throws<ObjectDisposedException>("", () => gone.FindFloor(Street));
    }

    private static void BatchesAgreeAndNothingIsAllocated(string town)
    {
        using var world = World.OpenDat(town);
        using var simulation = new Simulation(world);
        simulation.Spawn(BodySpec.Human, world.Start!.Value);
        var (bodies, targets) = Cases.Read(town);
        var (singly, together) = (new Body[bodies.Length], new Body[bodies.Length]);
        var (outcomes, results) = (new Outcome[bodies.Length], new MoveResult[bodies.Length]);
        long BytesAllocated()
        {
            var before = GC.GetAllocatedBytesForCurrentThread();
            bodies.CopyTo(singly, 0);
            bodies.CopyTo(together, 0);
            for (var index = 0; index < bodies.Length; index++)
            {
                outcomes[index] = world.Move(Mover.Human, ref singly[index], targets[index]);
            }
            world.MoveAll(Mover.Human, together, targets, results);
            simulation.Step([Forward], InputEvent.Jump(0, 1));
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        BytesAllocated();
        Expect(BytesAllocated() == 0);
        Expect(!singly.SequenceEqual(bodies) && singly.SequenceEqual(together));
        Expect(outcomes.SequenceEqual(results.Select(result => result.Outcome)));
    }

    private static void WorldFilesOpen(string town, string folder)
    {
        // As Windows PowerShell saves it.
        var path = Path.Combine(folder, "Ælf's town.toml");
        File.WriteAllText(path, $"base = '{Path.GetRelativePath(folder, town)}'\r\n", Encoding.Unicode);
        using World over = World.OpenFile(path), plain = World.OpenDat(town);
        Expect(over.Start is not null && over.Start == plain.Start);
    }
}
