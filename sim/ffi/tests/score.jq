# Compares results, one for each of $cases and in their order, with what those expect. The tolerances are those of
# docs/compare.md. A missing field is an error.
def distance($a; $b): [range(3) | pow($a[.] - $b[.]; 2)] | add | sqrt;
def hex: ascii_upcase | explode | reduce .[] as $digit (0; 16 * . + $digit - (if $digit > 57 then 55 else 48 end));
def corner: [(.[2:4], .[4:6] | 192 * hex), 0];
def height_of($body):
    . as $plane | (.cell | corner) as $home | ($body.cell | corner) as $there
    | [range(3) | $plane.normal[.] * ($body.pos[.] + $there[.] - $home[.])] | add + $plane.d;
def agrees($expect):
    .ok == $expect.ok and .cell == $expect.cell and .stationary_fall == $expect.stationary_fall
    and distance(.pos; $expect.pos) <= 0.001
    and distance(.velocity; $expect.velocity) <= 0.02
    and distance(.sliding_normal // [0, 0, 0]; $expect.sliding_normal // [0, 0, 0]) <= 0.01
    and .contact.walkable == $expect.contact.walkable
    and (.contact == null or (
        distance(.contact.normal; $expect.contact.normal) <= 0.005
        and ((.contact | height_of($expect)) - ($expect.contact | height_of($expect)) | fabs) <= 0.002));

. as $results
| [$cases | to_entries[] | .value as $case | select($results[.key] | agrees($case.expect) | not) | $case.id]
| if length == 0 then "all \($cases | length) cases agree" else "these cases differ: \(join(" "))\n" | halt_error(1) end
