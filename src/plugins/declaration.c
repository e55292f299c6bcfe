#include "plugins/declaration.h"

#include "base/error.h"
#include "jobs/run/results.h"
#include "stippel/run.h"

#define REFUSE(error, ...) FAIL(error, STP_ERROR_FORMAT, __VA_ARGS__)

enum { LONGEST_FIELD_NAME = 32 }; // in LAS

// It has to serve as a word on the command line.
static bool check_name(const char *what, const char *name, stp_error *error) {
    if (!name || !name[0])
        return REFUSE(error, "one of its %ss has no name", what);
    return (g_ascii_isalpha(name[0]) && !name[strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")]) ||
           REFUSE(error, "the %s \"%s\" needs a name of letters, digits, - and _ that starts with a letter",
                  what, name);
}

static bool check_parameter(const char *owner, const stp_parameter *parameter, stp_error *error) {
    stp_error refusal;
    if (!check_name("parameter", parameter->name, error))
        return false;
    if ((unsigned)parameter->kind > STP_PATH)
        return REFUSE(error, "%s: the parameter \"%s\" is of no known kind", owner, parameter->name);
    if (parameter->kind == STP_CHOICE && !(parameter->choices && parameter->choices[0]))
        return REFUSE(error, "%s: the parameter \"%s\" has no choices", owner, parameter->name);
    return !parameter->usual || stp_parameter_read(parameter, parameter->usual, NULL, &refusal) ||
           REFUSE(error, "%s: a usual value is refused: %s", owner, refusal.message);
}

static bool check_parameters(const char *owner, const stp_parameter *parameters, stp_error *error) {
    for (size_t i = 0; parameters && parameters[i].name; i++) {
        if (i == STP_MOST_PARAMETERS)
            return REFUSE(error, "%s: it has more than %d parameters", owner, STP_MOST_PARAMETERS);
        if (!check_parameter(owner, &parameters[i], error))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(parameters[earlier].name, parameters[i].name) == 0)
                return REFUSE(error, "%s: two parameters are called \"%s\"", owner, parameters[i].name);
    }
    return true;
}

bool declaration_check_fields(const char *owner, const stp_field_use *fields, stp_error *error) {
    for (size_t i = 0; fields && fields[i].name; i++) {
        if (i == STP_MOST_FIELDS)
            return REFUSE(error, "%s: it has more than %d fields", owner, STP_MOST_FIELDS);
        if (!fields[i].name[0] || strlen(fields[i].name) > LONGEST_FIELD_NAME)
            return REFUSE(error, "%s: the field \"%s\" needs a name of 1 to %d bytes", owner, fields[i].name,
                          LONGEST_FIELD_NAME);
        if (declared_type(&fields[i]) == TYPE_COUNT)
            return REFUSE(error,
                          "%s: the field \"%s\" has the type \"%s\", and not one such as u8, i32 or f64",
                          owner, fields[i].name, fields[i].type);
    }
    return true;
}

static bool check_algorithm(const stp_plugin *plugin, const stp_algorithm *algorithm, stp_error *error) {
    if (!check_name("algorithm", algorithm->name, error))
        return false;
    for (const stp_algorithm *const *built_in = stp_algorithms(); *built_in; built_in++)
        if (strcmp((*built_in)->name, algorithm->name) == 0)
            return REFUSE(error, "\"%s\" is the name of a built-in algorithm", algorithm->name);
    for (const stp_algorithm *earlier = plugin->algorithms; earlier < algorithm; earlier++)
        if (strcmp(earlier->name, algorithm->name) == 0)
            return REFUSE(error, "two algorithms are called \"%s\"", algorithm->name);
    return check_parameters(algorithm->name, algorithm->parameters, error) &&
           declaration_check_fields(algorithm->name, algorithm->fields, error);
}

static bool check_reader(const stp_reader *reader, stp_error *error) {
    if (!check_name("reader", reader->name, error))
        return false;
    if (!reader->extensions ||
        !g_regex_match_simple("^\\.[^|/ ]+(\\|\\.[^|/ ]+)*$", reader->extensions, 0, 0))
        return REFUSE(error, "%s: a reader needs extensions such as \".xyz|.pts\"", reader->name);
    if (!reader->read)
        return REFUSE(error, "%s: a reader needs a function that reads", reader->name);
    return declaration_check_fields(reader->name, reader->fields, error);
}

bool declaration_check(const stp_plugin *plugin, stp_error *error) {
    for (size_t i = 0; i < plugin->algorithm_count; i++)
        if (!check_algorithm(plugin, &plugin->algorithms[i], error))
            return false;
    for (size_t i = 0; i < plugin->reader_count; i++)
        if (!check_reader(&plugin->readers[i], error))
            return false;
    return plugin->algorithm_count + plugin->reader_count > 0 ||
           REFUSE(error, "its STP_PLUGIN names no algorithm and no reader");
}
