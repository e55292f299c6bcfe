#include "window/file_dialogs.h"

#include "window/address.h"
#include "window/document.h"
#include "window/opening.h"
#include "window/result_saving.h"
#include "window/results.h"
#include "window/saving.h"
#include "window/widgets.h"

#include <stdlib.h>
#include <string.h>

static const char POINTS[] = "las laz", MESHES[] = "ply obj stl off gltf glb fbx dae 3mf",
                  VOLUMES[] = "nii nii.gz hdr img nrrd nhdr mha mhd dcm ima raw bin dat",
                  LINES[] = "geojson json", SCENES[] = "stippel";

// It starts in the folder of the file that was opened last.
static GtkFileChooser *new_dialog(window *owner, const char *title, GtkFileChooserAction action,
                                  GCallback on_response) {
    flight_set(owner->flying, false);
    g_clear_object(&owner->dialog);
    owner->dialog = gtk_file_chooser_native_new(title, owner->toplevel, action, NULL, NULL);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(owner->dialog), TRUE);
    g_signal_connect(owner->dialog, "response", on_response, owner);
    if (owner->model->last_folder)
        gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(owner->dialog), owner->model->last_folder);
    return GTK_FILE_CHOOSER(owner->dialog);
}

static void on_open_response(GtkFileChooser *chooser, int response, window *owner) {
    if (response != GTK_RESPONSE_ACCEPT)
        return;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    GSList *names = gtk_file_chooser_get_filenames(chooser);
    for (GSList *name = names; name; name = name->next)
        g_strv_builder_add(builder, name->data);
    g_slist_free_full(names, g_free);
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    open_paths(owner->model, (const char *const *)paths);
}

void ask_to_open(window *owner, GtkFileChooserAction action) {
    bool files = action == GTK_FILE_CHOOSER_ACTION_OPEN;
    GtkFileChooser *chooser =
        new_dialog(owner, files ? "Open files" : "Open a folder", action, G_CALLBACK(on_open_response));
    gtk_file_chooser_set_select_multiple(chooser, files);
    if (files) {
        g_autofree char *known = g_strjoin(" ", POINTS, MESHES, VOLUMES, LINES, SCENES, NULL);
        add_file_filter(chooser, "All that stippel opens", known);
        add_file_filter(chooser, "Point clouds (LAS, LAZ)", POINTS);
        add_file_filter(chooser, "Meshes (PLY, OBJ, STL, OFF, glTF, FBX, COLLADA, 3MF)", MESHES);
        add_file_filter(chooser, "Volumes (NIfTI, NRRD, MetaImage, DICOM, raw)", VOLUMES);
        add_file_filter(chooser, "GeoJSON", LINES);
        add_file_filter(chooser, "Scenes", SCENES);
        add_file_filter(chooser, "All files", NULL);
    }
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void on_save_response(GtkFileChooser *chooser, int response, window *owner) {
    g_autofree char *path = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(chooser) : NULL;
    if (!path)
        return;
    const char *size = gtk_file_chooser_get_choice(chooser, "size");
    char *cross = NULL;
    int width = (int)strtol(size ? size : "", &cross, 10);
    save_picture(owner->view, path, width, width > 0 ? (int)strtol(cross + 1, NULL, 10) : 0);
}

// It suggests the name of the scene, or else of its first layer.
static GtkFileChooser *new_save_dialog(window *owner, const char *title, const char *extension,
                                       GCallback on_response) {
    GtkFileChooser *chooser = new_dialog(owner, title, GTK_FILE_CHOOSER_ACTION_SAVE, on_response);
    gtk_file_chooser_set_do_overwrite_confirmation(chooser, TRUE);
    g_autofree char *stem = document_name(owner->model);
    char *dot = strrchr(g_strdelimit(stem, "/", '-'), '.');
    if (dot)
        *dot = '\0';
    g_autofree char *name = g_strconcat(stem, ".", extension, NULL);
    gtk_file_chooser_set_current_name(chooser, name);
    return chooser;
}

static void offer_sizes(GtkFileChooser *chooser, const view *shown) {
    frame_request now = view_frame(shown, STP_DETAIL_COMPLETE);
    const struct {
        const char *name;
        int width, height;
    } sizes[] = {{"As on the screen", now.width, now.height},
                 {"Twice the view", 2 * now.width, 2 * now.height},
                 {"Four times the view", 4 * now.width, 4 * now.height},
                 {"Full HD", 1920, 1080},
                 {"4K", 3840, 2160}};
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new(), labels = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autofree char *id = g_strdup_printf("%dx%d", sizes[i].width, sizes[i].height);
        g_autofree char *label =
            g_strdup_printf("%s, %d × %d", sizes[i].name, sizes[i].width, sizes[i].height);
        g_strv_builder_add(ids, i == 0 ? "view" : id);
        g_strv_builder_add(labels, label);
    }
    g_auto(GStrv) all_ids = g_strv_builder_end(ids), all_labels = g_strv_builder_end(labels);
    gtk_file_chooser_add_choice(chooser, "size", "Size", (const char **)all_ids, (const char **)all_labels);
    gtk_file_chooser_set_choice(chooser, "size", "view");
}

void ask_to_save_picture(window *owner) {
    GtkFileChooser *chooser = new_save_dialog(owner, "Save picture", "png", G_CALLBACK(on_save_response));
    if (viewer_uses_rays(owner->model))
        add_file_filter(chooser, "PNG, JPEG, PPM, EXR, TIFF, PFM, HDR",
                        "png jpg jpeg ppm exr tif tiff pfm hdr");
    else
        add_file_filter(chooser, "PNG, JPEG, PPM", "png jpg jpeg ppm");
    offer_sizes(chooser, owner->view);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void on_save_scene_response(GtkFileChooser *chooser, int response, window *owner) {
    g_autofree char *chosen = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(chooser) : NULL;
    stp_error error;
    g_autofree char *path = chosen ? name_to_save_as(chosen, ".stippel", &error) : NULL;
    if (chosen && !path)
        viewer_notify(owner->model, NOTICE_ERROR, "%s", error.message);
    if (path)
        scene_saver_save(owner->saver, path);
    else
        scene_saver_cancel(owner->saver);
}

void ask_to_save_scene(window *owner) {
    GtkFileChooser *chooser =
        new_save_dialog(owner, "Save scene", SCENES, G_CALLBACK(on_save_scene_response));
    add_file_filter(chooser, "Scenes", SCENES);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void on_overwrite_response(GtkWidget *dialog, int response, window *owner) {
    gtk_widget_destroy(dialog);
    if (response == GTK_RESPONSE_ACCEPT)
        scene_saver_save(owner->saver, owner->model->scene_path);
    else if (response == GTK_RESPONSE_REJECT)
        ask_to_save_scene(owner);
    else
        scene_saver_cancel(owner->saver);
}

static void ask_to_overwrite(window *owner) {
    flight_set(owner->flying, false);
    g_autofree char *name = document_name(owner->model);
    g_autofree char *question = g_strdup_printf("%s has changed on disk. Overwrite it?", name);
    GtkDialog *dialog = question_new(owner->toplevel, "Changed on disk", question,
                                     "What another program has written to it will be lost.");
    gtk_dialog_add_buttons(dialog, "_Overwrite", GTK_RESPONSE_ACCEPT, "Save _as…", GTK_RESPONSE_REJECT,
                           "_Cancel", GTK_RESPONSE_CANCEL, NULL);
    gtk_dialog_set_default_response(dialog, GTK_RESPONSE_CANCEL);
    g_signal_connect(dialog, "response", G_CALLBACK(on_overwrite_response), owner);
    gtk_widget_show(GTK_WIDGET(dialog));
}

void save_scene_or_ask(window *owner) {
    if (document_changed_on_disk(owner->model))
        ask_to_overwrite(owner);
    else if (owner->model->scene_path)
        scene_saver_save(owner->saver, owner->model->scene_path);
    else
        ask_to_save_scene(owner);
}

static void on_save_result_response(GtkFileChooser *chooser, int response, window *owner) {
    g_autofree char *path = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(chooser) : NULL;
    if (path)
        save_result(owner->model, g_object_get_data(G_OBJECT(chooser), "result"), path);
}

void ask_to_save_result(window *owner) {
    const char *result = runner_result(owner->runs);
    GtkFileChooser *chooser =
        new_dialog(owner, "Save result", GTK_FILE_CHOOSER_ACTION_SAVE, G_CALLBACK(on_save_result_response));
    g_object_set_data_full(G_OBJECT(chooser), "result", g_strdup(result), g_free);
    gtk_file_chooser_set_do_overwrite_confirmation(chooser, TRUE);
    g_autofree char *name = result_plain_name(result);
    gtk_file_chooser_set_current_name(chooser, name);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

static void on_plugin_response(GtkFileChooser *chooser, int response, window *owner) {
    g_autofree char *path = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(chooser) : NULL;
    bool is_new = gtk_file_chooser_get_action(chooser) == GTK_FILE_CHOOSER_ACTION_SAVE;
    if (path)
        (is_new ? runner_new_plugin : runner_open_plugin)(owner->runs, path);
}

void ask_to_open_plugin(window *owner) {
    GtkFileChooser *chooser =
        new_dialog(owner, "Open plug-in", GTK_FILE_CHOOSER_ACTION_OPEN, G_CALLBACK(on_plugin_response));
    add_file_filter(chooser, "Plug-ins (C source, shared library)", "c so");
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

void ask_for_new_plugin(window *owner) {
    GtkFileChooser *chooser =
        new_dialog(owner, "New plug-in", GTK_FILE_CHOOSER_ACTION_SAVE, G_CALLBACK(on_plugin_response));
    gtk_file_chooser_set_current_name(chooser, "mine.c");
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

// What is neither a local file nor a web address is passed on only for the library to name it in its refusal.
static char *dropped_path(const char *uri) {
    if (is_web_address(uri))
        return g_strdup(uri);
    g_autoptr(GFile) file = g_file_new_for_uri(uri);
    return g_file_peek_path(file) ? g_file_get_path(file) : address_without_secrets(uri);
}

static void on_dropped(GtkWidget *widget, GdkDragContext *context, int x, int y, GtkSelectionData *data,
                       guint info, guint time, window *owner) {
    (void)widget, (void)context, (void)x, (void)y, (void)info, (void)time;
    g_auto(GStrv) uris = gtk_selection_data_get_uris(data);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **uri = uris; uri && *uri; uri++) {
        g_autofree char *path = dropped_path(*uri);
        if (path)
            g_strv_builder_add(builder, path);
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    open_paths(owner->model, (const char *const *)paths);
}

void accept_dropped_files(window *owner) {
    GtkWidget *widget = GTK_WIDGET(owner->toplevel);
    gtk_drag_dest_set(widget, GTK_DEST_DEFAULT_ALL, NULL, 0, GDK_ACTION_COPY);
    gtk_drag_dest_add_uri_targets(widget);
    g_signal_connect(widget, "drag-data-received", G_CALLBACK(on_dropped), owner);
}
