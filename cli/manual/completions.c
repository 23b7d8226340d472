// Each shell completes commands (or a dump) first, then the command's options, their choices, and files.
#include "cli/manual/manual.h"

static bool takes_a_file(const Option *option) {
    return option->kind == OPTION_OUTPUT || option->kind == OPTION_INPUT || option->kind == OPTION_INPUTS;
}

static const char *choices(Arena *arena, const Option *option) {
    return option->kind == OPTION_CHOICE ? manual_replace(arena, option->value, '|', " ") : "";
}

static const char *command_names(Arena *arena) {
    const char *names = COMMANDS[0].name;
    for (size_t i = 1; i < COMMAND_COUNT; i++) names = arena_format(arena, "%s %s", names, COMMANDS[i].name);
    return names;
}

// For use between single quotes, in any of the shells.
static const char *quoted(Arena *arena, const char *text) {
    return manual_replace(arena, text, '\'', "'\\''");
}

void manual_bash(FILE *stream, Arena *arena) {
    fprintf(stream,
            "_heapsift() {\n"
            "    local current=$2 previous=$3 commands='%s' command='' words='' word\n"
            "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
            "    for word in \"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n"
            "        [[ -z $command && \" $commands \" == *\" $word \"* ]] && command=$word\n"
            "    done\n"
            "    if [[ $current == -* ]]; then\n"
            "        case ${command:-analyze} in\n",
            command_names(arena));
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++) {
        fprintf(stream, "            %s) words='--help", command->name);
        FOR_EACH_OPTION_OF (option, command) fprintf(stream, " --%s", option->name);
        fputs("' ;;\n", stream);
    }
    fputs("        esac\n    else\n        case $previous in\n", stream);
    for (const Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (option->kind == OPTION_CHOICE)
            fprintf(stream, "            --%s) words='%s' ;;\n", option->name, choices(arena, option));
    fputs("            help | \"$1\") words=$commands ;;\n"
          "        esac\n"
          "    fi\n"
          "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
          "}\n"
          "complete -o default -F _heapsift heapsift\n",
          stream);
}

static void write_zsh_option(FILE *stream, Arena *arena, const Option *option) {
    const char *help = quoted(arena, manual_replace(arena, option->help, ']', "\\]")), *value = "";
    if (option->kind == OPTION_CHOICE)
        value = arena_format(arena, ":%s:(%s)", option->name, choices(arena, option));
    else if (option->value)
        value = arena_format(arena, ":%s:%s", option->value, takes_a_file(option) ? "_files" : " ");
    fprintf(stream, "        '%s--%s%s[%s]%s'\n",
            option->kind == OPTION_INPUTS || option->kind == OPTION_TEXTS ? "*" : "", option->name,
            option->value ? "=" : "", help, value);
    if (option->letter) fprintf(stream, "        '-%c[%s]%s'\n", option->letter, help, value);
}

void manual_zsh(FILE *stream, Arena *arena) {
    fputs("#compdef heapsift\n\nlocal command=analyze\nlocal -a specs described=(\n", stream);
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++)
        fprintf(stream, "    '%s:%s'\n", command->name, quoted(arena, command->summary));
    fputs(")\nif [[ ( $CURRENT == 2 || $words[2] == help ) && $PREFIX != -* ]]; then\n"
          "    _describe command described || _files\n"
          "    return\n"
          "fi\n"
          "if (( ${described[(I)${(b)words[2]}:*]} )); then\n"
          "    command=$words[2]\n"
          "    shift words\n"
          "    (( CURRENT-- ))\n"
          "fi\n"
          "case $command in\n",
          stream);
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++) {
        fprintf(stream, "    %s) specs=(\n", command->name);
        FOR_EACH_OPTION_OF (option, command) write_zsh_option(stream, arena, option);
        fputs("    ) ;;\n", stream);
    }
    fputs("esac\n_arguments $specs '--help[Show the options, with examples]' '*:file:_files'\n", stream);
}

void manual_fish(FILE *stream, Arena *arena) {
    fputs("complete -c heapsift -s h -l help -d 'Show the options, with examples'\n", stream);
    for (const Command *command = COMMANDS; command < COMMANDS + COMMAND_COUNT; command++) {
        fprintf(stream,
                "complete -c heapsift -n '__fish_use_subcommand; or __fish_seen_subcommand_from help' -a %s "
                "-d '%s'\n",
                command->name, quoted(arena, command->summary));
        FOR_EACH_OPTION_OF (option, command) {
            fprintf(stream, "complete -c heapsift -n '__fish_seen_subcommand_from %s' -l %s", command->name,
                    option->name);
            if (option->letter) fprintf(stream, " -s %c", option->letter);
            if (option->value) fputs(takes_a_file(option) ? " -r" : " -x", stream);
            if (option->kind == OPTION_CHOICE) fprintf(stream, " -a '%s'", choices(arena, option));
            fprintf(stream, " -d '%s'\n", quoted(arena, option->help));
        }
    }
}
