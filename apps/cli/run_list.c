// `stippel run` without data: what there is to run, as text or as JSON.
#include "cli/catalog.h"
#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"

enum { DIGITS = 15 };

static void print_algorithm(const stp_algorithm *algorithm) {
    printf("  %-12s %s\n", algorithm->name, algorithm->summary ? algorithm->summary : "");
}

int list_algorithms(void) {
    puts("Usage:\n  stippel run ALGORITHM FILE... -o OUT [--PARAMETER VALUE]... [--then ALGORITHM "
         "...]\n\nAlgorithms:");
    for (const stp_algorithm *const *each = stp_algorithms(); *each; each++)
        print_algorithm(*each);
    const GPtrArray *installed = catalog_installed();
    for (size_t i = 0; i < installed->len; i++) {
        const stp_plugin *plugin = catalog_load(((const catalog_entry *)installed->pdata[i])->path);
        for (size_t each = 0; plugin && each < plugin->algorithm_count; each++)
            print_algorithm(&plugin->algorithms[each]);
    }
    puts("\n\"stippel run ALGORITHM --help\" lists its parameters. ALGORITHM may also be the path of a "
         "plug-in;\n\"stippel plugin new NAME\" writes one.");
    return EXIT_SUCCESS;
}

// Paths and a plug-in's texts need not be UTF-8.
static json_t *text_or_null(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static json_t *limit_or_null(const stp_parameter *parameter, double limit) {
    return (parameter->min != 0 || parameter->max != 0) && isfinite(limit) ? json_real(limit) : json_null();
}

static json_t *describe_parameter(const stp_parameter *parameter) {
    static const char *const KINDS[] = {[STP_NUMBER] = "number", [STP_WHOLE_NUMBER] = "whole_number",
                                        [STP_LENGTH] = "length", [STP_SWITCH] = "switch",
                                        [STP_CHOICE] = "choice", [STP_TEXT] = "text",
                                        [STP_PATH] = "path"};
    json_t *choices = json_array();
    g_auto(GStrv) words = g_strsplit(parameter->kind == STP_CHOICE ? parameter->choices : "", "|", -1);
    for (char **word = words; *word; word++)
        json_array_append_new(choices, text_or_null(*word));
    return json_pack("{ss ss so so so so so}", "name", parameter->name, "kind", KINDS[parameter->kind],
                     "usual", text_or_null(parameter->usual), "help",
                     text_or_null(parameter->help ? parameter->help : ""), "min",
                     limit_or_null(parameter, parameter->min), "max",
                     limit_or_null(parameter, parameter->max), "choices", choices);
}

static json_t *describe_algorithm(const stp_algorithm *algorithm, const char *path) {
    json_t *writes = json_array(), *parameters = json_array();
    for (const stp_field_use *field = algorithm->fields; field && field->name; field++)
        if ((field->use & (STP_WRITE | STP_TEMPORARY)) == STP_WRITE)
            json_array_append_new(writes, text_or_null(field->name));
    for (const stp_parameter *parameter = algorithm->parameters; parameter && parameter->name; parameter++)
        json_array_append_new(parameters, describe_parameter(parameter));
    const char *reference = algorithm->reference & STP_NEEDS_REFERENCE ? "needed"
                            : algorithm->reference                     ? "optional"
                                                                       : NULL;
    return json_pack("{ss so so ss? so sb sI so}", "name", algorithm->name, "summary",
                     text_or_null(algorithm->summary ? algorithm->summary : ""), "path", text_or_null(path),
                     "reference", reference, "writes", writes, "drops",
                     (algorithm->effects & STP_DROPS_POINTS) != 0, "effects", (json_int_t)algorithm->effects,
                     "parameters", parameters);
}

static void describe_plugin(const stp_plugin *plugin, json_t *algorithms) {
    for (size_t i = 0; i < plugin->algorithm_count; i++)
        json_array_append_new(algorithms, describe_algorithm(&plugin->algorithms[i], plugin->path));
}

static void describe_all(json_t *algorithms, json_t *problems) {
    for (const stp_algorithm *const *each = stp_algorithms(); *each; each++)
        json_array_append_new(algorithms, describe_algorithm(*each, NULL));
    const GPtrArray *installed = catalog_installed();
    for (size_t i = 0; i < installed->len; i++) {
        const catalog_entry *entry = installed->pdata[i];
        if (entry->plugin)
            describe_plugin(entry->plugin, algorithms);
        else
            json_array_append_new(problems, json_pack("{so so}", "path", text_or_null(entry->path), "message",
                                                      text_or_null(entry->message)));
    }
}

// `path` may be NULL.
static int list_as_json(const char *path) {
    const stp_plugin *plugin = path ? catalog_load(path) : NULL;
    if (path && !plugin)
        return EXIT_FAILED;
    json_t *algorithms = json_array(), *problems = json_array();
    if (plugin)
        describe_plugin(plugin, algorithms);
    else
        describe_all(algorithms, problems);
    print_json_line(json_pack("{so so}", "algorithms", algorithms, "problems", problems), DIGITS);
    return EXIT_SUCCESS;
}

int command_run_or_list(char ***arguments) {
    char **words = *arguments + 1;
    const guint count = g_strv_length(words);
    if (count > 2 || !g_strv_contains((const char *const *)words, "--json"))
        return command_run(arguments);
    const char *other = words[strcmp(words[0], "--json") == 0];
    return !other || catalog_is_path(other) ? list_as_json(other) : command_run(arguments);
}
