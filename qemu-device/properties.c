/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The QOM properties: the drive's keys, its status, and the device's own
 * options. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "device.h"

static bool ssdemu_is_running(Object *obj, Error **errp)
{
    if (!SSDEMU_NVME(obj)->running) {
        error_setg(errp, "the drive is not running");
    }
    return SSDEMU_NVME(obj)->running;
}

static bool ssdemu_is_stopped(Object *obj, const char *name, Error **errp)
{
    if (SSDEMU_NVME(obj)->running) {
        error_setg(errp, "%s cannot change while the drive is running", name);
    }
    return !SSDEMU_NVME(obj)->running;
}

/* @opaque is the offset of the field. */
static void ssdemu_get_option(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    char none[] = "";
    char *text = G_STRUCT_MEMBER(char *, obj, GPOINTER_TO_SIZE(opaque)) ?: none;

    visit_type_str(v, name, &text, errp);
}

static void ssdemu_set_option(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    char **field = G_STRUCT_MEMBER_P(obj, GPOINTER_TO_SIZE(opaque));
    char *text;

    if (ssdemu_is_stopped(obj, name, errp) &&
        visit_type_str(v, name, &text, errp)) {
        g_free(*field);
        *field = text;
    }
}

static void ssdemu_get_key(Object *obj, Visitor *v, const char *name,
                           void *opaque, Error **errp)
{
    SsdemuNvme *ssd = SSDEMU_NVME(obj);
    const struct ssd_key *key = opaque;
    char in_effect[SSD_VALUE_MAX] = "";
    char *text = ssd->overrides[key - ssd_keys] ?: in_effect;

    if (ssd->running) {
        ssd_format_value(ssd_drive_settings(ssd->drive), key, in_effect);
        text = in_effect;
    }
    visit_type_str(v, name, &text, errp);
}

static void ssdemu_set_key(Object *obj, Visitor *v, const char *name,
                           void *opaque, Error **errp)
{
    SsdemuNvme *ssd = SSDEMU_NVME(obj);
    const struct ssd_key *key = opaque;
    g_autofree char *text = NULL;
    struct ssd_error error;

    if (!visit_type_str(v, name, &text, errp)) {
        return;
    }
    if (!ssd->running) {
        g_free(ssd->overrides[key - ssd_keys]);
        ssd->overrides[key - ssd_keys] = g_steal_pointer(&text);
    } else if (!ssdemu_change(ssd, key, text, &error)) {
        error_setg(errp, "%s", error.text);
    }
}

/* @opaque is the index of the figure. */
static void ssdemu_get_figure(Object *obj, Visitor *v, const char *name,
                              void *opaque, Error **errp)
{
    struct ssd_status status;
    struct ssd_figure figure;
    double number;

    if (!ssdemu_is_running(obj, errp)) {
        return;
    }
    ssdemu_get_status(SSDEMU_NVME(obj), &status);
    ssd_status_figure(&status, GPOINTER_TO_SIZE(opaque), &figure);
    number = (double)figure.value / SSD_MILLI;
    if (figure.thousandths) {
        visit_type_number(v, name, &number, errp);
    } else {
        visit_type_uint64(v, name, &figure.value, errp);
    }
}

static void ssdemu_get_late(Object *obj, Visitor *v, const char *name,
                            void *opaque, Error **errp)
{
    visit_type_uint64(v, name, &SSDEMU_NVME(obj)->meter.late_completions, errp);
}

static char *ssdemu_get_report(Object *obj, Error **errp)
{
    char text[SSD_REPORT_MAX];

    if (!ssdemu_is_running(obj, errp)) {
        return NULL;
    }
    ssdemu_format_report(SSDEMU_NVME(obj), text);
    return g_strdup(text);
}

static char *ssdemu_get_fault(Object *obj, Error **errp)
{
    char text[SSD_VALUE_MAX];
    struct ssd_status status;

    if (!ssdemu_is_running(obj, errp)) {
        return NULL;
    }
    ssdemu_get_status(SSDEMU_NVME(obj), &status);
    ssd_format_faults(&status, text);
    return g_strdup(text);
}

static void ssdemu_set_fault(Object *obj, const char *text, Error **errp)
{
    SsdemuNvme *ssd = SSDEMU_NVME(obj);
    struct ssd_error error;

    if (!ssd->running) {
        g_free(ssd->first_fault);
        ssd->first_fault = g_strdup(text);
    } else if (!ssdemu_inject(ssd, text, &error)) {
        error_setg(errp, "%s", error.text);
    }
}

static char *ssdemu_get_pci_id(Object *obj, Error **errp)
{
    return g_strdup(SSDEMU_NVME(obj)->neutral_pci_id ? "neutral" : "drive");
}

static void ssdemu_set_pci_id(Object *obj, const char *text, Error **errp)
{
    if (!g_str_equal(text, "drive") && !g_str_equal(text, "neutral")) {
        error_setg(errp, "pci-id is drive or neutral, not '%s'", text);
    } else if (ssdemu_is_stopped(obj, "pci-id", errp)) {
        SSDEMU_NVME(obj)->neutral_pci_id = g_str_equal(text, "neutral");
    }
}

static bool ssdemu_get_guest_control(Object *obj, Error **errp)
{
    return SSDEMU_NVME(obj)->guest_control;
}

static void ssdemu_set_guest_control(Object *obj, bool on, Error **errp)
{
    if (ssdemu_is_stopped(obj, "guest-control", errp)) {
        SSDEMU_NVME(obj)->guest_control = on;
    }
}

static void ssdemu_add_option(ObjectClass *oc, const char *name, size_t offset,
                              const char *help)
{
    object_class_property_add(oc, name, "str", ssdemu_get_option,
                              ssdemu_set_option, NULL,
                              GSIZE_TO_POINTER(offset));
    object_class_property_set_description(oc, name, help);
}

static void ssdemu_add_options(ObjectClass *oc)
{
    /* Newer controllers have a string of this name, which then serves. */
    if (!object_class_property_find(oc, "model")) {
        ssdemu_add_option(oc, "model", offsetof(SsdemuNvme, model),
                          "A catalogue name, or a profile's path");
    }
    ssdemu_add_option(oc, "save-state", offsetof(SsdemuNvme, state_path),
                      "A file that keeps the drive's age when QEMU ends");
    ssdemu_add_option(oc, "trace", offsetof(SsdemuNvme, trace_path),
                      "A file for a row of CSV on each command");
    object_class_property_add_str(oc, "pci-id", ssdemu_get_pci_id,
                                  ssdemu_set_pci_id);
    object_class_property_set_description(
        oc, "pci-id", "The drive's (drive) or QEMU's (neutral)");
    object_class_property_add_bool(oc, "guest-control",
                                   ssdemu_get_guest_control,
                                   ssdemu_set_guest_control);
    object_class_property_set_description(
        oc, "guest-control",
        "Let the guest read the status, change keys and inject faults");
    object_class_property_add_str(oc, "fault", ssdemu_get_fault,
                                  ssdemu_set_fault);
    object_class_property_set_description(oc, "fault", "Injects a fault");
}

void ssdemu_add_properties(ObjectClass *oc)
{
    const struct ssd_status names_only = {};
    struct ssd_figure figure;

    ssdemu_add_options(oc);
    for (size_t i = 0; i < ssd_key_count; i++) {
        object_class_property_add(oc, ssd_keys[i].name, "str", ssdemu_get_key,
                                  ssdemu_set_key, NULL, (void *)&ssd_keys[i]);
        object_class_property_set_description(oc, ssd_keys[i].name,
                                              ssd_keys[i].help);
    }
    for (size_t i = 0; ssd_status_figure(&names_only, i, &figure); i++) {
        object_class_property_add(oc, figure.name,
                                  figure.thousandths ? "number" : "uint64",
                                  ssdemu_get_figure, NULL, NULL,
                                  GSIZE_TO_POINTER(i));
    }
    object_class_property_add(oc, "late_completions", "uint64", ssdemu_get_late,
                              NULL, NULL, NULL);
    object_class_property_add_str(oc, "report", ssdemu_get_report, NULL);
}
