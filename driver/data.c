// SPDX-License-Identifier: GPL-2.0-or-later
/* A drive's data: its store, and the undo log by which a power cut takes writes back. */
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "driver.h"

static void roll_back(struct work_struct *work)
{
	struct ssdemu_device *device = container_of(work, struct ssdemu_device, cut_work);
	unsigned int noio = memalloc_noio_save();
	struct ssd_cut cut;
	u64 lost_bytes = 0;
	int err = 0;

	mutex_lock(&device->undo_mutex);
	spin_lock_irq(&device->lock);
	cut = device->cut;
	spin_unlock_irq(&device->lock);
	if (device->undo)
		err = ssd_undo_roll_back(device->undo, &cut, &lost_bytes);
	mutex_unlock(&device->undo_mutex);
	memalloc_noio_restore(noio);
	if (err)
		pr_err("%s: the power cut could not take writes back: %s (%pe)\n",
		       device->disk->disk_name, device->store->type->explain(err), ERR_PTR(err));

	spin_lock_irq(&device->lock);
	ssd_cut_done(device->drive, lost_bytes);
	spin_unlock_irq(&device->lock);
}

static int execute_undoably(struct ssdemu_device *device, struct request *rq)
{
	struct ssdemu_request *request = blk_mq_rq_to_pdu(rq);
	unsigned int noio = memalloc_noio_save();
	bool powered;
	int err = 0;

	mutex_lock(&device->undo_mutex);
	spin_lock_irq(&device->lock);
	powered = ssd_result_of(device->drive, &request->command) == SSD_OK;
	spin_unlock_irq(&device->lock);
	if (powered) {
		ssd_undo_save(device->undo, &request->command);
		err = device->store->type->execute(device->store, rq);
	}
	mutex_unlock(&device->undo_mutex);
	memalloc_noio_restore(noio);
	return err;
}

blk_status_t ssdemu_move_data(struct ssdemu_device *device, struct request *rq)
{
	const struct ssdemu_request *request = blk_mq_rq_to_pdu(rq);
	const struct ssdemu_store_type *type = device->store->type;
	int err = device->undo && op_is_write(req_op(rq)) ? execute_undoably(device, rq) :
							    type->execute(device->store, rq);

	if (likely(!err))
		return BLK_STS_OK;
	/* Our line names the cause, so the block layer's is not needed. */
	rq->rq_flags |= RQF_QUIET;
	pr_err_ratelimited("%s: a %s at byte %llu failed: %s (%pe)\n", device->disk->disk_name,
			   ssd_op_names[request->command.op], request->command.range.offset_bytes,
			   type->explain(err), ERR_PTR(err));
	return err == -ENOSPC ? BLK_STS_NOSPC : BLK_STS_IOERR;
}

int ssdemu_open_data(struct ssdemu_device *device, struct ssd_error *error)
{
	const struct ssdemu_store_options *options = &device->config->store;
	const struct ssd_settings *settings = ssd_drive_settings(device->drive);
	size_t undo_bytes = options->type->undo_ops ? ssd_undo_size(settings) : 0;
	void *undo_memory = undo_bytes ? ssdemu_alloc_large(undo_bytes) : NULL;
	int err = -ENOMEM;

	if (undo_bytes && !undo_memory)
		return ssdemu_error(error, -ENOMEM, "no memory for an undo_log of %zu MiB",
				    undo_bytes / SZ_1M);
	mutex_init(&device->undo_mutex);
	INIT_WORK(&device->cut_work, roll_back);
	/* One for each device, as one drive's image may be on another. */
	device->workqueue = alloc_workqueue("%s", WQ_UNBOUND | WQ_MEM_RECLAIM, 0,
					    device->disk->disk_name);
	if (!device->workqueue)
		goto free_undo;
	device->store = options->type->open(options, device->drive, error);
	err = PTR_ERR_OR_ZERO(device->store);
	if (err)
		goto free_workqueue;
	if (undo_memory)
		device->undo = ssd_undo_init(undo_memory, settings, options->type->undo_ops,
					     device->store);
	return 0;

free_workqueue:
	destroy_workqueue(device->workqueue);
free_undo:
	vfree(undo_memory);
	return err;
}

void ssdemu_close_data(struct ssdemu_device *device)
{
	destroy_workqueue(device->workqueue);
	device->store->type->close(device->store);
	vfree(device->undo);
}
