"""Uses the launcher from an interactive shell on a pseudo-terminal, and prints what appeared there."""

import os
import pty
import select
import sys
import time

launcher, cases = sys.argv[1:]
shell, terminal = pty.fork()
if shell == 0:
    os.execvpe("bash", ["bash", "--norc", "-i"], dict(os.environ, TERM="xterm", PS1="ready> ", LC_ALL="C", HISTFILE=""))


def type_and_expect(keys, text):
    os.write(terminal, keys.encode())
    seen = b""
    while text.encode() not in seen:
        if not select.select([terminal], [], [], 30)[0]:
            sys.exit(f"expected {text!r} after {keys!r}, but saw {seen!r}")
        seen += os.read(terminal, 4096)
    print(seen.decode(errors="replace"))


type_and_expect(f"'{launcher}' -- '{cases}' plain\n", "visits/s")
type_and_expect("\x1a", "Stopped")
type_and_expect("fg\n", "visits/s")
type_and_expect("\x03", "ready> ")
type_and_expect("echo status $?\n", "status 130")
type_and_expect(f"'{launcher}' -- sh -c 'echo ask$((1+1)); read a b; echo $b $a'\n", "ask2")
type_and_expect("text typed\n", "typed text")
type_and_expect(f"nohup '{launcher}' -- sh -c 'echo up$((1+1)) >/dev/tty; sleep 1; touch outlived' &\n", "up2")
os.close(terminal)
os.waitpid(shell, 0)
for _ in range(200):
    if os.path.exists("rocprofsys-sh-output/causal/experiments.coz") and os.path.exists("outlived"):
        time.sleep(0.5)
        print("survived")
        break
    time.sleep(0.05)
