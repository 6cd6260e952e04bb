/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A request's life: in the model and in the store, until both let go of it. */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "device.h"

#define HEALTH_INTERVAL_NS (50 * (uint64_t)SCALE_MS)
#define STORE_ERROR_INTERVAL_MS 1000

static uint16_t ssdemu_media_error(const SsdemuRequest *r)
{
    return (r->command.op == SSD_OP_READ ? NVME_UNRECOVERED_READ :
                                           NVME_WRITE_FAULT) |
           NVME_DNR;
}

static uint16_t ssdemu_status(const SsdemuRequest *r, enum ssd_result result)
{
    switch (result) {
    case SSD_OK:
        return r->req->status;
    case SSD_MEDIA_ERROR:
        return ssdemu_media_error(r);
    case SSD_READ_ONLY:
        return NVME_WRITE_TO_RO | NVME_DNR;
    default:
        return NVME_INTERNAL_DEV_ERROR | NVME_DNR;
    }
}

static void ssdemu_complete_if_done(SsdemuRequest *r, bool more)
{
    SsdemuNvme *ssd = r->ssd;
    NvmeRequest *req = r->req;
    enum ssd_result result = ssd_result_of(ssd->drive, &r->command);

    if (r->in_model || r->in_store || (result == SSD_GONE && !r->cancelled)) {
        return;
    }
    req->status = r->cancelled ?: ssdemu_status(r, result);
    if (!r->cancelled) {
        ssd_meter_add(&ssd->meter, &r->command, ssdemu_now_ns());
        if (ssd->trace) {
            ssdemu_trace(ssd, &r->command);
        }
    }
    QLIST_REMOVE(r, entry);
    req->aiocb = NULL;
    ssdemu_request_free(r);
    nvme_complete_req_now(req, more);
}

/* Whether @next will complete on leaving the model, and in the same queue. */
static bool ssdemu_follows(const SsdemuRequest *r, const SsdemuRequest *next)
{
    return !next->in_store && !next->cancelled && next->req->sq == r->req->sq &&
           ssd_result_of(r->ssd->drive, &next->command) == SSD_OK;
}

/* Requests that complete together share an interrupt. */
static void ssdemu_leave_model(SsdemuRequest *r, const struct ssd_command *next)
{
    r->ssd->overdue += r->in_model && r->in_store;
    r->in_model = false;
    ssdemu_complete_if_done(
        r,
        next && ssdemu_follows(r, container_of(next, SsdemuRequest, command)));
}

void ssdemu_request_stored(void *opaque, int ret)
{
    SsdemuRequest *r = opaque;
    SsdemuNvme *ssd = r->ssd;

    if (ret < 0 && !r->cancelled) {
        int64_t now_ms = qemu_clock_get_ms(QEMU_CLOCK_REALTIME);

        /* A guest must not flood the log, and an ending QEMU closes the image.
         */
        if (ret != -ENOMEDIUM && now_ms >= ssd->next_store_error_ms) {
            error_report("ssdemu-nvme: a %s failed in the image: %s",
                         ssd_op_names[r->command.op], strerror(-ret));
            ssd->next_store_error_ms = now_ms + STORE_ERROR_INTERVAL_MS;
        }
        r->req->status = ssdemu_media_error(r);
    }
    ssdemu_unmap(r, true);
    r->store_aiocb = NULL;
    r->in_store = false;
    ssd->overdue -= !r->in_model;
    ssdemu_complete_if_done(r, false);
}

static void ssdemu_advance(SsdemuNvme *ssd, int64_t now_ns)
{
    struct ssd_command *command = ssd_advance(ssd->drive, now_ns, UINT_MAX);
    const struct ssd_cut *cut = ssd_take_cut(ssd->drive);
    bool gone = ssd_active_faults(ssd->drive) & BIT(SSD_FAULT_DROP_OFF);

    if (cut) {
        ssdemu_start_roll_back(ssd, cut);
    }
    if (gone != ssd->gone) {
        ssdemu_set_gone(ssd, gone);
    }
    while (command) {
        SsdemuRequest *r = container_of(command, SsdemuRequest, command);

        command = command->next;
        ssdemu_leave_model(r, command);
    }
}

static void ssdemu_arm_timer(SsdemuNvme *ssd)
{
    ssdemu_alarm_set(&ssd->alarm, ssd_next_event(ssd->drive));
}

void ssdemu_catch_up(SsdemuNvme *ssd)
{
    ssdemu_advance(ssd, ssdemu_now_ns());
    ssdemu_arm_timer(ssd);
}

void ssdemu_timer_expired(void *opaque)
{
    SsdemuNvme *ssd = opaque;
    uint64_t now_ns = ssdemu_now_ns();

    ssdemu_advance(ssd, now_ns);
    if (now_ns >= ssd->health_checked_ns + HEALTH_INTERVAL_NS) {
        ssd->health_checked_ns = now_ns;
        ssdemu_check_health(ssd);
    }
    /*
     * Counted time stands still while we wait here. With the guest idle it
     * leaps as soon as we return or arm a timer, so the completions go first.
     * A real clock must never be kept waiting.
     */
    while (icount_enabled() && (ssd->overdue || ssd->rolling_back)) {
        aio_poll(qemu_get_aio_context(), true);
    }
    ssdemu_arm_timer(ssd);
}

/* The controller cancels a request only to delete its queue. */
static void ssdemu_cancel(BlockAIOCB *aiocb)
{
    SsdemuRequest *r = container_of(aiocb, SsdemuRequest, common);

    r->cancelled = r->cancelled ?: NVME_CMD_ABORT_SQ_DEL;
    if (r->store_aiocb) {
        blk_aio_cancel_async(r->store_aiocb);
    }
    if (r->in_model) {
        ssd_cancel(r->ssd->drive, &r->command);
        /* That may have made room for another command. */
        ssdemu_arm_timer(r->ssd);
    }
    ssdemu_leave_model(r, NULL);
}

static const AIOCBInfo ssdemu_aiocb_info = {
    .aiocb_size = sizeof(SsdemuRequest),
    .cancel_async = ssdemu_cancel,
};

/* A hung command is beyond this too, so that the guest has to reset the
 * controller. */
bool ssdemu_abort_request(SsdemuNvme *ssd, uint16_t sqid, uint16_t cid)
{
    SsdemuRequest *r;

    QLIST_FOREACH (r, &ssd->requests, entry) {
        if (r->req->sq->sqid == sqid && nvme_cid(r->req) == cid &&
            r->command.result != SSD_HUNG) {
            r->cancelled = NVME_CMD_ABORT_REQ;
            blk_aio_cancel(&r->common);
            return true;
        }
    }
    return false;
}

/* A reset completes nothing. This returns once no DMA is left that could land
 * after it. */
void ssdemu_drop_requests(NvmeCtrl *n)
{
    SsdemuNvme *ssd = SSDEMU_NVME(n);
    SsdemuRequest *r;

    QLIST_FOREACH (r, &ssd->requests, entry) {
        r->cancelled = NVME_NO_COMPLETE;
    }
    while (!QLIST_EMPTY(&ssd->requests)) {
        r = QLIST_FIRST(&ssd->requests);
        r->cancelled = NVME_NO_COMPLETE;
        blk_aio_cancel(&r->common);
    }
}

SsdemuRequest *ssdemu_request_new(SsdemuNvme *ssd, NvmeRequest *req)
{
    SsdemuRequest *r = blk_aio_get(&ssdemu_aiocb_info, ssdemu_blk(ssd), NULL,
                                   NULL);

    *r = (SsdemuRequest){ .common = r->common, .ssd = ssd, .req = req };
    return r;
}

void ssdemu_request_free(SsdemuRequest *r)
{
    ssdemu_unmap(r, false);
    g_clear_pointer(&r->ranges, g_free);
    qemu_aio_unref(r);
}

/* Sets the timer before the guest can go idle, as counted time would then leap.
 */
bool ssdemu_request_start(SsdemuRequest *r)
{
    SsdemuNvme *ssd = r->ssd;
    int64_t now_ns = ssdemu_now_ns();

    if (!ssd_submit(ssd->drive, &r->command, now_ns)) {
        return false;
    }
    r->req->aiocb = &r->common;
    r->in_model = true;
    r->in_store = r->command.result == SSD_OK;
    QLIST_INSERT_HEAD(&ssd->requests, r, entry);
    if (r->in_store) {
        ssdemu_store_start(r);
    }
    ssdemu_advance(ssd, now_ns);
    ssdemu_arm_timer(ssd);
    return true;
}
