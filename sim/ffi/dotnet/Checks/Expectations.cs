using System.Runtime.CompilerServices;

namespace Doorstep.Checks;

/// <summary>What the tests assert with.</summary>
internal static class Expectations
{
    public static bool Near(double value, double expected, double within = 0.001) => Math.Abs(value - expected) <= within;

    public static void Expect(bool holds, [CallerArgumentExpression(nameof(holds))] string text = "")
    {
        if (!holds)
        {
            throw new InvalidOperationException($"expected {text}");
        }
    }

    public static T Throws<T>(string words, Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception) when (exception.GetType() == typeof(T) && exception.Message.Contains(words))
        {
            return exception;
        }
        throw new InvalidOperationException($"expected {typeof(T).Name} with \"{words}\"");
    }
}
