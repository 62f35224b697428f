using System.Numerics;

namespace Doorstep.Checks;

/// <summary>The walk of examples/walk.walk.</summary>
internal static class Walk
{
    /// <summary>Records it, and gives the final hash.</summary>
    public static ulong Record(string path)
    {
        using var world = World.OpenVillage();
        using var simulation = new Simulation(world);
        var player = simulation.Spawn(BodySpec.Human, new Position(0xA9B40025, new Vector3(101, 99, 94)));
        simulation.StartRecording(path);

        var run = new Input { Forward = Input.Full, Run = true };
        simulation.Hold(run, 60);
        simulation.Step([run], InputEvent.Jump(player, 0.5));
        simulation.Hold(run, 149);
        simulation.Hold(new Input { Forward = Input.Full, Turn = Input.Full }, 30);
        return simulation.Hash;
    }

    public static void Hold(this Simulation simulation, Input input, int ticks)
    {
        for (var tick = 0; tick < ticks; tick++)
        {
            simulation.Step([input]);
        }
    }
}
