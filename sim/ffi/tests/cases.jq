# Turns a reference case into the numbers that cases.c reads.
def bit: if . then 1 else 0 end;
[.cell, .from, .to, .velocity, .stationary_fall, (.sliding_normal | bit, . // [0, 0, 0]),
 (.contact | bit, .normal // [0, 0, 0], .d // 0, .cell // 0, (.walkable | bit), (.water | bit))]
| flatten | map(tostring) | join(" ")
