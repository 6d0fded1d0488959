"""`outrider completion`: each shell's script only asks this command for the words."""

import re
from argparse import ArgumentParser, Namespace

from outrider import Host, invalid

from .plugins import declared_settings

_SCRIPTS = {
    "bash": """_outrider() { COMPREPLY=($(outrider completion --line="${COMP_LINE:0:COMP_POINT}")); }
complete -o default -F _outrider outrider""",
    "zsh": """_outrider() { compadd -- $(outrider completion --line="${words[1,CURRENT]}") || _files; }
compdef _outrider outrider""",
    "fish": """complete -c outrider -a '(outrider completion --line=(commandline -cp))'""",
    "powershell": """Register-ArgumentCompleter -Native -CommandName outrider -ScriptBlock {
    param($word, $line, $cursor)
    outrider completion "--line=$("$line".PadRight($cursor).Substring(0, $cursor))"
}""",
}


def candidates(host: Host, line: str) -> list[str]:
    """Return what the last word of `line` could become. The line starts with a command."""
    *before, word = re.split(r"\s+", line.lstrip())
    commands = host.plugins.parts("commands")
    words = [] if before else list(commands)
    if before and before[0] in commands:
        tool = host.tools.get(before[0].replace("-", "_"))
        names = [
            before[-1].removeprefix("--").replace("-", "_"),
            *(tool.positional[:1] if tool and len(before) == 1 else ()),
        ]
        words = [
            value
            for name in names
            if tool
            for value in tool.parameters.get(name, {}).get("enum", ())
        ]
        parser = ArgumentParser()
        commands[before[0]].configure(parser)
        for action in parser._actions:
            words += (
                action.option_strings
                if word.startswith("-")
                else (action.choices or ())
                if len(before) == 1
                else ()
            )
        if before[0] == "config" and len(before) == 2:
            words += map(str.lower, declared_settings(host))
    return [each for each in words if each.startswith(word)]


async def run(host: Host, options: Namespace) -> int:
    if options.line is not None:
        print(*candidates(host, options.line.lstrip().partition(" ")[2]), sep="\n")
    elif options.shell:
        print(_SCRIPTS[options.shell])
    else:
        raise invalid("Name a shell.", f"Use one of: {', '.join(_SCRIPTS)}.")
    return 0
