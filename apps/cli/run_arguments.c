#include "cli/run_arguments.h"

#include "cli/catalog.h"
#include "cli/crash_guard.h"
#include "cli/terminal.h"

#include <string.h>

static bool is_on_by_default(const stp_parameter *parameter) {
    return g_strcmp0(parameter->usual, "true") == 0;
}

static void add_parameter(GOptionContext *parser, step_arguments *step, size_t index) {
    static const char *const PLACEHOLDERS[] = {[STP_NUMBER] = "NUMBER",
                                               [STP_WHOLE_NUMBER] = "N",
                                               [STP_LENGTH] = "METRES",
                                               [STP_TEXT] = "TEXT",
                                               [STP_PATH] = "FILE"};
    const stp_parameter *parameter = &step->algorithm->parameters[index];
    const bool is_switch = parameter->kind == STP_SWITCH, negated = is_switch && is_on_by_default(parameter);
    g_autofree char *name = g_strconcat(negated ? "no-" : "", parameter->name, NULL);
    g_autoptr(GString) help = g_string_new(negated ? "Turn off: " : "");
    g_string_append(help, parameter->help ? parameter->help : "");
    if (!is_switch && parameter->usual)
        g_string_append_printf(help, " (default: %s)", parameter->usual);
    const GOptionEntry entries[] = {
        {g_intern_string(name), 0, 0, is_switch ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME,
         is_switch ? (void *)&step->switches[index] : &step->texts[index], g_intern_string(help->str),
         parameter->kind == STP_CHOICE ? parameter->choices : PLACEHOLDERS[parameter->kind]},
        G_OPTION_ENTRY_NULL};
    g_option_context_add_main_entries(parser, entries, NULL);
}

static void add_options(GOptionContext *parser, run_arguments *whole, step_arguments *step) {
    const GOptionEntry of_reference[] = {
        {"reference", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &step->references, "The second input", "FILE"},
        {"reference-where", 0, 0, G_OPTION_ARG_FILENAME, &step->reference_where,
         "Its points for which this holds; without --reference, the input's", "EXPR"},
        G_OPTION_ENTRY_NULL};
    const GOptionEntry common[] = {
        {"where", 0, 0, G_OPTION_ARG_FILENAME, &step->where,
         "Work on the points for which this holds; the others stay as they are", "EXPR"},
        {"crop", 0, 0, G_OPTION_ARG_FILENAME, &step->crop,
         "Likewise for those in a box or in a GeoJSON file's polygons", "AREA"},
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &whole->output,
         "The file to write, or a folder/ for one file per tile; without it there are only the numbers",
         "OUT"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &whole->json, "Print the numbers as one JSON object", NULL},
        G_OPTION_ENTRY_NULL};
    g_option_context_set_main_group(parser, g_option_group_new(NULL, NULL, NULL, &whole->chosen, NULL));
    for (size_t i = 0;
         step->algorithm->parameters && i < STP_MOST_PARAMETERS && step->algorithm->parameters[i].name; i++)
        add_parameter(parser, step, i);
    if (step->algorithm->reference)
        g_option_context_add_main_entries(parser, of_reference, NULL);
    g_option_context_add_main_entries(parser, common, NULL);
    g_option_context_add_main_entries(parser, batch_options(&whole->tiles, (GOptionEntry[2]){0}), NULL);
    settings_add_machine_options(parser, &whole->chosen);
}

const char *parameter_named_as_option(const stp_algorithm *algorithm) {
    // GLib tells a parser's options only in its help.
    g_autoptr(GOptionContext) parser = g_option_context_new("--then ");
    add_options(parser, &(run_arguments){0},
                &(step_arguments){.algorithm = &(stp_algorithm){.reference = STP_TAKES_CLOUD}});
    g_autofree char *help = g_option_context_get_help(parser, FALSE, NULL);
    for (const stp_parameter *parameter = algorithm->parameters; parameter && parameter->name; parameter++) {
        g_autofree char *flag = g_strconcat(" --", parameter->name, "[ =]", NULL);
        if (g_regex_match_simple(flag, help, 0, 0))
            return parameter->name;
    }
    return NULL;
}

static int check_texts(const step_arguments *step) {
    stp_error error;
    for (size_t i = 0; i < STP_MOST_PARAMETERS; i++)
        if (step->texts[i] &&
            !stp_parameter_read(&step->algorithm->parameters[i], step->texts[i], NULL, &error))
            return print_usage_error("--%s", error.message);
    return EXIT_SUCCESS;
}

static int parse_step(run_arguments *out, char **words, size_t count) {
    if (count == 0)
        return print_usage_error("--then needs an algorithm");
    step_arguments *step = &g_array_index(g_array_set_size(out->steps, out->steps->len + 1), step_arguments,
                                          out->steps->len - 1);
    const int status = catalog_find(words[0], &step->algorithm);
    if (status != EXIT_SUCCESS)
        return status;
    g_autofree char *usage = g_strconcat(words[0], " FILE... -o OUT", NULL);
    g_autoptr(GOptionContext) parser = g_option_context_new(usage);
    g_option_context_set_summary(parser, step->algorithm->summary);
    add_options(parser, out, step);
    g_auto(GStrv) own = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++)
        own[i] = g_strdup(words[i]);
    if (!settings_parse(parser, &out->chosen, &own))
        return EXIT_USAGE;
    for (char **file = own + 1; *file; file++)
        g_ptr_array_add(out->files, g_strdup(*file));
    return check_texts(step);
}

static void clear_step(void *argument) {
    step_arguments *step = argument;
    for (size_t i = 0; i < STP_MOST_PARAMETERS; i++)
        g_free(step->texts[i]);
    g_free(step->where);
    g_free(step->crop);
    g_free(step->reference_where);
    g_strfreev(step->references);
}

int run_arguments_parse(run_arguments *out, char **arguments) {
    *out = (run_arguments){.chosen = settings_default(),
                           .steps = g_array_new(FALSE, TRUE, sizeof(step_arguments)),
                           .files = g_ptr_array_new_null_terminated(1, g_free, TRUE)};
    batch_init(&out->tiles, arguments);
    g_array_set_clear_func(out->steps, clear_step);
    for (char **end = arguments;; arguments = ++end) {
        while (*end && strcmp(*end, "--then") != 0)
            end++;
        const int status = parse_step(out, arguments, (size_t)(end - arguments));
        if (status != EXIT_SUCCESS)
            return status;
        if (!*end)
            break;
    }
    if (out->files->len == 0)
        return print_usage_error("run needs a file");
    crash_guard_start(out);
    return EXIT_SUCCESS;
}

void run_arguments_free(run_arguments *given) {
    g_array_unref(given->steps);
    g_ptr_array_unref(given->files);
    g_free(given->output);
    batch_free(&given->tiles);
}

stp_step step_from_arguments(const step_arguments *given) {
    stp_step step = {given->algorithm, .where = given->where, .crop = given->crop,
                     .reference_where = given->reference_where};
    for (size_t i = 0; i < STP_MOST_PARAMETERS; i++)
        step.texts[i] = !given->switches[i]                                  ? given->texts[i]
                        : is_on_by_default(&given->algorithm->parameters[i]) ? "false"
                                                                             : "true";
    return step;
}
