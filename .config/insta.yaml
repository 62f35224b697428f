# The golden test says itself what has changed. `cargo insta review` shows each snapshot's lines.
behavior:
  output: none
