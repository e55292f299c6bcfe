#include "common/settings.h"

#include <math.h>
#include <string.h>

enum { MOST_THREADS = 1024, LEAST_MEMORY = 64 << 20 };

#define REFUSE(error, ...) (g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, __VA_ARGS__), FALSE)

settings settings_default(void) {
    return (settings){.style = stp_style_default(), .view = STP_VIEW_COUNT};
}

// Exactly `count` finite numbers with one of `separators` between them.
static bool parse_numbers(const char *text, const char *separators, double *numbers, unsigned count) {
    g_auto(GStrv) pieces = g_strsplit_set(text, separators, -1);
    if (g_strv_length(pieces) != count)
        return false;
    for (unsigned i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = g_ascii_strtod(g_strstrip(pieces[i]), &end);
        if (end == pieces[i] || *end || !isfinite(numbers[i]))
            return false;
    }
    return true;
}

static gboolean set_threads(const char *option, const char *value, void *user, GError **error) {
    guint64 threads = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 1, MOST_THREADS, &threads, NULL))
        return REFUSE(error, "%s takes a number from 1 to %d, not \"%s\"", option, MOST_THREADS, value);
    ((settings *)user)->context.threads = (int)threads;
    return TRUE;
}

static gboolean set_memory(const char *option, const char *value, void *user, GError **error) {
    uint64_t *bytes = &((settings *)user)->context.memory_bytes;
    if (!stp_parse_size(value, bytes) || *bytes < LEAST_MEMORY)
        return REFUSE(error, "%s takes a size of at least 64M, such as 512M or 4G, not \"%s\"", option,
                      value);
    return TRUE;
}

static gboolean set_text(const char *option, const char *value, void *user, GError **error) {
    settings *chosen = user;
    bool is_folder = strcmp(option, "--scratch") == 0;
    if (is_folder && !g_file_test(value, G_FILE_TEST_IS_DIR))
        return REFUSE(error, "%s takes a folder, and \"%s\" is none", option, value);
    *(is_folder                      ? &chosen->context.scratch_folder
      : strcmp(option, "--crs") == 0 ? &chosen->crs
                                     : &chosen->height_unit) = g_intern_string(value);
    return TRUE;
}

static gboolean set_raw(const char *option, const char *value, void *user, GError **error) {
    if (!stp_raw_layout_is_valid(value)) {
        g_autofree char *types = g_strjoinv(", ", (char **)stp_raw_types());
        return REFUSE(
            error, "%s takes XxYxZ:TYPE, not \"%s\". TYPE is one of %s, with \"be\" after it for big-endian",
            option, value, types);
    }
    ((settings *)user)->volume.raw = g_intern_string(value);
    return TRUE;
}

static gboolean set_spacing(const char *option, const char *value, void *user, GError **error) {
    double *spacing = ((settings *)user)->volume.spacing;
    if (!parse_numbers(value, ",x", spacing, 3) || fmin(fmin(spacing[0], spacing[1]), spacing[2]) <= 0)
        return REFUSE(error, "%s takes three positive numbers, X,Y,Z, not \"%s\"", option, value);
    return TRUE;
}

static gboolean set_series(const char *option, const char *value, void *user, GError **error) {
    guint64 series = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 1, G_MAXINT, &series, NULL))
        return REFUSE(error, "%s takes a number from 1, as \"stippel info\" lists them, not \"%s\"", option,
                      value);
    ((settings *)user)->volume.series = (int)series;
    return TRUE;
}

static gboolean set_size(const char *option, const char *value, void *user, GError **error) {
    double sides[2];
    bool sound = parse_numbers(value, "xX", sides, 2);
    for (int i = 0; sound && i < 2; i++)
        sound = sides[i] >= 1 && sides[i] <= STP_PICTURE_MAX_SIDE && sides[i] == floor(sides[i]);
    if (!sound)
        return REFUSE(error, "%s takes WIDTHxHEIGHT, each from 1 to %d, not \"%s\"", option,
                      STP_PICTURE_MAX_SIDE, value);
    ((settings *)user)->width = (int)sides[0];
    ((settings *)user)->height = (int)sides[1];
    return TRUE;
}

static gboolean set_view(const char *option, const char *value, void *user, GError **error) {
    for (stp_view view = 0; view < STP_VIEW_COUNT; view++) {
        if (g_ascii_strcasecmp(value, stp_view_name(view)) == 0) {
            ((settings *)user)->view = view;
            return TRUE;
        }
    }
    return REFUSE(error, "%s takes top, bottom, front, back, left, right or iso, not \"%s\"", option, value);
}

static gboolean set_camera(const char *option, const char *value, void *user, GError **error) {
    settings *chosen = user;
    double numbers[6];
    stp_camera trial = stp_camera_default();
    if (!parse_numbers(value, ",", numbers, 6))
        return REFUSE(error, "%s takes six numbers, EX,EY,EZ,TX,TY,TZ, not \"%s\"", option, value);
    if (!stp_camera_look_at(&trial, numbers, numbers + 3))
        return REFUSE(error, "%s: the eye and the target must be different points, less than 1e18 apart",
                      option);
    memcpy(chosen->eye, numbers, sizeof chosen->eye);
    memcpy(chosen->target, numbers + 3, sizeof chosen->target);
    chosen->has_camera = true;
    return TRUE;
}

static gboolean set_fov(const char *option, const char *value, void *user, GError **error) {
    double *degrees = &((settings *)user)->fov_degrees;
    if (!parse_numbers(value, ",", degrees, 1) || *degrees < 0.1 || *degrees > 170)
        return REFUSE(error, "%s takes an angle from 0.1 to 170 degrees, not \"%s\"", option, value);
    return TRUE;
}

static gboolean set_roll(const char *option, const char *value, void *user, GError **error) {
    double *degrees = &((settings *)user)->roll_degrees;
    if (!parse_numbers(value, ",", degrees, 1) || fabs(*degrees) > 360)
        return REFUSE(error, "%s takes an angle from -360 to 360 degrees, not \"%s\"", option, value);
    return TRUE;
}

static gboolean set_scale(const char *option, const char *value, void *user, GError **error) {
    double *scale = &((settings *)user)->scale;
    if (!parse_numbers(value, ",", scale, 1) || *scale < 0.25 || *scale > MOST_PIXEL_SCALE)
        return REFUSE(error, "%s takes a number from 0.25 to 3, not \"%s\"", option, value);
    return TRUE;
}

static gboolean set_orthographic(const char *option, const char *value, void *user, GError **error) {
    (void)option, (void)value, (void)error;
    ((settings *)user)->orthographic = true;
    return TRUE;
}

static gboolean set_backend(const char *option, const char *value, void *user, GError **error) {
    static const char *const NAMES[] = {
        [STP_BACKEND_AUTO] = "auto", [STP_BACKEND_CPU] = "cpu", [STP_BACKEND_GPU] = "gpu"};
    for (stp_backend backend = 0; backend < G_N_ELEMENTS(NAMES); backend++) {
        if (g_ascii_strcasecmp(value, NAMES[backend]) == 0) {
            ((settings *)user)->backend = backend;
            return TRUE;
        }
    }
    return REFUSE(error, "%s takes auto, cpu or gpu, not \"%s\"", option, value);
}

// Two flags also take the values of a sibling.
static const char *meant_option(const char *name, const char *value) {
    if (strcmp(name, "opacity") == 0 && strchr(value, ':'))
        return "opacity-curve";
    if (strcmp(name, "sky") == 0 && !stp_style_set(&(stp_style){0}, name, value, NULL) &&
        (strpbrk(value, "./") || g_file_test(value, G_FILE_TEST_IS_REGULAR)))
        return "sky-image";
    return name;
}

static const char **given_value(settings *chosen, const char *name) {
    const stp_option *whole = stp_style_option(name);
    return whole ? &chosen->style_values[whole - stp_style_options()]
                 : &chosen->layer_values[stp_option_find(stp_layer_options(), name) - stp_layer_options()];
}

static void imply(settings *chosen, const char *name, const char *value) {
    *given_value(chosen, name) = value;
    stp_style_set(&chosen->style, name, value, NULL);
}

static void note_ray_flag(settings *chosen, const char *flag) {
    g_auto(GStrv) known = g_strsplit(chosen->ray_flags ? chosen->ray_flags : "", ", ", -1);
    if (g_strv_contains((const char *const *)known, flag))
        return;
    g_autofree char *all =
        chosen->ray_flags ? g_strconcat(chosen->ray_flags, ", ", flag, NULL) : g_strdup(flag);
    chosen->ray_flags = g_intern_string(all);
}

// A switch has no value, and is turned off by "--no-NAME".
static gboolean set_style(const char *flag, const char *value, void *user, GError **error) {
    static const char *const RAY_SWITCHES[] = {"trace", "shade", "grids", NULL};
    bool negated = !value && g_str_has_prefix(flag, "--no-");
    settings *chosen = user;
    value = g_intern_string(value ? value : negated ? "false" : "true");
    const char *name = meant_option(flag + strlen(negated ? "--no-" : "--"), value);
    const stp_option *whole = stp_style_option(name),
                     *option = whole ? whole : stp_option_find(stp_layer_options(), name);
    *given_value(chosen, name) = value;
    if (strcmp(name, "sky") == 0)
        imply(chosen, "sky-image", "");
    if (strcmp(name, "background") == 0 && !*given_value(chosen, "backdrop"))
        imply(chosen, "backdrop", "background");
    if (option->for_rays && !g_strv_contains(RAY_SWITCHES, name))
        note_ray_flag(chosen, flag);
    stp_layer_style trial;
    stp_error failure;
    if (stp_option_set(option, whole ? (void *)&chosen->style : &trial, value, &failure))
        return TRUE;
    g_autofree char *explanation = settings_explain(&failure, value);
    return REFUSE(error, "%s%s", strcmp(flag, "--where") == 0 ? "" : "--", explanation);
}

// GLib would convert values from the locale's encoding, which refuses other scripts under "C". As file
// names they pass untouched.
#define VALUE_OPTION(name, setter, help, placeholder)                                                        \
    { name, 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (void *)(setter), help, placeholder }

static GOptionGroup *main_group(GOptionContext *parser, settings *chosen) {
    if (!g_option_context_get_main_group(parser))
        g_option_context_set_main_group(parser, g_option_group_new(NULL, NULL, NULL, chosen, NULL));
    return g_option_context_get_main_group(parser);
}

void settings_add_machine_options(GOptionContext *parser, settings *chosen) {
    static const GOptionEntry ENTRIES[] = {
        VALUE_OPTION("threads", set_threads, "How many threads work (default: one for each core)", "N"),
        VALUE_OPTION("memory", set_memory, "Memory for points, such as 4G (default: half of what is free)",
                     "SIZE"),
        VALUE_OPTION("scratch", set_text, "The folder for work that does not fit in memory", "DIR"),
        VALUE_OPTION("crs", set_text,
                     "The coordinate system of files that name none or a wrong one, such as EPSG:2154",
                     "CRS"),
        VALUE_OPTION("z-unit", set_text, "Their unit of height: m, ft or us-ft", "UNIT"),
        VALUE_OPTION("raw", set_raw, "The layout of a volume without a header, such as 512x512x360:u16",
                     "XxYxZ:TYPE"),
        VALUE_OPTION("spacing", set_spacing, "Millimetres between a volume's voxels, in place of the file's",
                     "X,Y,Z"),
        VALUE_OPTION("series", set_series, "Which series of a DICOM folder (default: 1, the largest)", "N"),
        G_OPTION_ENTRY_NULL,
    };
    g_option_group_add_entries(main_group(parser, chosen), ENTRIES);
}

static void add_entry(GOptionContext *parser, GOptionEntry entry) {
    g_option_context_add_main_entries(parser, (GOptionEntry[]){entry, G_OPTION_ENTRY_NULL}, NULL);
}

// GLib leaves groups out of the plain help, so these are hidden options that the description lists.
void settings_add_ray_option(GOptionContext *parser, GOptionEntry entry) {
    enum { FLAG_COLUMNS = 28 };
    const char *before = g_option_context_get_description(parser);
    g_autofree char *flag = g_strjoin("=", entry.long_name, entry.arg_description, NULL);
    g_autofree char *text = g_strdup_printf("%s  --%-*s %s\n", before ? before : "Ray Tracing Options:\n",
                                            FLAG_COLUMNS, flag, entry.description);
    g_option_context_set_description(parser, text);
    entry.flags |= G_OPTION_FLAG_HIDDEN;
    add_entry(parser, entry);
}

// Help shows the form of a switch that changes the default. The other is for overruling a scene file.
static void add_style_option(GOptionContext *parser, const stp_option *option) {
    bool is_switch = option->type == STP_OPTION_SWITCH,
         negated = is_switch && strcmp(option->default_value, "true") == 0;
    g_autofree char *name = g_strconcat(negated ? "no-" : "", option->name, NULL);
    g_autoptr(GString) help = g_string_new(negated ? "Turn off: " : "");
    g_string_append(help, option->help);
    if (option->type == STP_OPTION_CHOICE) {
        g_autofree char *choices = g_strjoinv(", ", (char **)option->choices);
        g_string_append_printf(help, ": %s", choices);
    }
    if (!is_switch && option->default_value[0])
        g_string_append_printf(help, " (default: %s)", option->default_value);
    GOptionEntry entry =
        VALUE_OPTION(g_intern_string(name), set_style, g_intern_string(help->str), option->placeholder);
    if (is_switch)
        entry.flags = G_OPTION_FLAG_NO_ARG;
    if (option->for_rays)
        settings_add_ray_option(parser, entry);
    else
        add_entry(parser, entry);
    if (!is_switch)
        return;
    g_autofree char *opposite = g_strconcat(negated ? "" : "no-", option->name, NULL);
    entry.long_name = g_intern_string(opposite);
    entry.flags |= G_OPTION_FLAG_HIDDEN;
    add_entry(parser, entry);
}

void settings_add_view_options(GOptionContext *parser, settings *chosen) {
    static const GOptionEntry ENTRIES[] = {
        VALUE_OPTION("size", set_size, "The picture's size in pixels", "WxH"),
        VALUE_OPTION("view", set_view, "Frame the data from the top, bottom, front, back, left, right or iso",
                     "SIDE"),
        VALUE_OPTION("camera", set_camera, "Eye and target, in the file's coordinates", "EX,EY,EZ,TX,TY,TZ"),
        VALUE_OPTION("fov", set_fov, "Perspective with this vertical angle (default: 30)", "DEGREES"),
        VALUE_OPTION("roll", set_roll, "Turn the camera about its line of sight", "DEGREES"),
        VALUE_OPTION("pixel-scale", set_scale, "Enlarge text, lines and points, as 2 does for a HiDPI screen",
                     "FACTOR"),
        {"ortho", 0, G_OPTION_FLAG_NO_ARG, G_OPTION_ARG_CALLBACK, (void *)set_orthographic,
         "Orthographic projection", NULL},
        VALUE_OPTION("backend", set_backend, "auto, cpu or gpu (default: auto, a real GPU or else the CPU)",
                     "NAME"),
        G_OPTION_ENTRY_NULL,
    };
    g_option_group_add_entries(main_group(parser, chosen), ENTRIES);
    for (const stp_option *option = stp_style_options(); option->name; option++)
        add_style_option(parser, option);
    for (const stp_option *option = stp_layer_options(); option->name; option++)
        add_style_option(parser, option);
}

void settings_add_layer_options(GOptionContext *parser, settings *chosen, const char *const *names) {
    main_group(parser, chosen);
    for (; *names; names++)
        add_style_option(parser, stp_option_find(stp_layer_options(), *names));
}

bool settings_parse(GOptionContext *parser, const settings *chosen, char ***arguments) {
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(parser, arguments, &error)) {
        g_printerr("stippel: %s\nTry \"%s --help\".\n", error->message, g_get_prgname());
        return false;
    }
    if (chosen->has_camera && chosen->view != STP_VIEW_COUNT) {
        g_printerr("stippel: --camera and --view both place the camera; give one of them\n");
        return false;
    }
    // GLib leaves "--" in place when a name after it begins with a dash.
    for (char **argument = *arguments; *argument; argument++) {
        if (strcmp(*argument, "--") == 0) {
            g_free(*argument);
            memmove(argument, argument + 1, (g_strv_length(argument + 1) + 1) * sizeof *argument);
            break;
        }
    }
    return true;
}

stp_file_kind settings_identify(const settings *chosen, const char *path) {
    stp_file_kind kind = stp_identify(path);
    return chosen->volume.raw && kind != STP_FILE_SCENE && !g_file_test(path, G_FILE_TEST_IS_DIR)
               ? STP_FILE_VOLUME
               : kind;
}

stp_context *settings_context(const settings *chosen, char *const *paths, stp_error *error) {
    stp_context *context = stp_context_create(&chosen->context);
    if (!stp_context_assign(context, chosen->crs, chosen->height_unit, paths, error))
        g_clear_pointer(&context, stp_context_destroy);
    return context;
}

char *settings_explain(const stp_error *error, const char *filter) {
    if (error->column == 0 || !filter)
        return g_strdup(error->message);
    g_autofree char *line = g_utf8_make_valid(filter, -1);
    for (char *at = line; *at; at++)
        *at = g_ascii_iscntrl(*at) ? ' ' : *at;
    return g_strdup_printf("%s\n  %s\n  %*s^", error->message, line, error->column - 1, "");
}
