// SPDX-License-Identifier: GPL-2.0-or-later
/* A drive's disk: making it, and taking it away. */
#include <linux/debugfs.h>
#include <linux/idr.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "driver.h"

#define PARTITION_MINORS 16
#define DEVICES_MAX ((MINORMASK + 1) / PARTITION_MINORS)

int ssdemu_major;
static DEFINE_IDA(indexes);

static int ssdemu_open(ssdemu_open_target *target, blk_mode_t mode)
{
	const struct ssdemu_device *device = ssdemu_opened_disk(target)->private_data;

	return device->closing ? -ENXIO : 0;
}

static int ssdemu_ioctl(struct block_device *bdev, blk_mode_t mode, unsigned int number,
			unsigned long argument)
{
	return ssdemu_nvme_ioctl(bdev->bd_disk->private_data, number, (void __user *)argument);
}

static const struct block_device_operations ssdemu_fops = {
	.owner = THIS_MODULE,
	.open = ssdemu_open,
	.ioctl = ssdemu_ioctl,
};

/* Zeroed memory for vfree(), or NULL rather than the OOM killer. */
void *ssdemu_alloc_large(size_t bytes)
{
	if (bytes >> PAGE_SHIFT >= si_mem_available() / 2)
		return NULL;
	return __vmalloc(bytes, GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
}

static int create_drive(struct ssdemu_device *device, const struct ssd_profile *profile,
			struct ssd_error *error)
{
	size_t bytes = ssd_drive_size(profile);
	void *memory = ssdemu_alloc_large(bytes);

	if (!memory)
		return ssdemu_error(error, -ENOMEM, "%s: no memory for a model of %zu MiB",
				    profile->name, bytes / SZ_1M);
	device->drive = ssd_drive_init(memory, profile);
	return ssdemu_age_drive(device->drive, error);
}

static int alloc_tag_set(struct ssdemu_device *device, const struct ssd_settings *settings)
{
	unsigned int poll_queues = min(device->config->poll_queues, nr_cpu_ids);

	device->tag_set = (struct blk_mq_tag_set){
		.ops = &ssdemu_mq_ops,
		.nr_hw_queues = 1 + poll_queues,
		.nr_maps = poll_queues ? HCTX_MAX_TYPES : 1,
		.queue_depth = max_t(u64, settings->queue_depth, BLKDEV_MIN_RQ),
		.numa_node = NUMA_NO_NODE,
		.cmd_size = sizeof(struct ssdemu_request),
		/* The store sleeps to allocate. An NVMe disk has no scheduler by default. */
		.flags = BLK_MQ_F_BLOCKING | BLK_MQ_F_NO_SCHED_BY_DEFAULT | SSDEMU_MQ_MERGE,
	};
	return blk_mq_alloc_tag_set(&device->tag_set);
}

static int alloc_disk(struct ssdemu_device *device, const struct ssd_settings *settings)
{
	struct queue_limits limits = {
		.logical_block_size = settings->sector_bytes,
		.max_hw_sectors = settings->max_transfer_bytes >> SECTOR_SHIFT,
		.max_segments = USHRT_MAX,
		.max_segment_size = UINT_MAX,
		.max_hw_discard_sectors = SZ_2G >> SECTOR_SHIFT,
		.max_write_zeroes_sectors = SZ_2G >> SECTOR_SHIFT,
		.discard_granularity = SZ_4K,
	};
	struct gendisk *disk = ssdemu_alloc_disk(&device->tag_set, &limits,
						 !settings->power_loss_protection,
						 ssd_takes_fua(settings), device);

	if (IS_ERR(disk))
		return PTR_ERR(disk);
	disk->major = ssdemu_major;
	disk->first_minor = device->index * PARTITION_MINORS;
	disk->minors = PARTITION_MINORS;
	disk->fops = &ssdemu_fops;
	disk->private_data = device;
	snprintf(disk->disk_name, sizeof(disk->disk_name), KBUILD_MODNAME "%d", device->index);
	set_capacity(disk, settings->size_bytes >> SECTOR_SHIFT);
	device->disk = disk;
	return 0;
}

struct ssdemu_device *ssdemu_create_device(const struct ssdemu_config *config,
					   const struct ssd_profile *profile,
					   struct ssd_error *error)
{
	struct ssdemu_device *device = kzalloc(sizeof(*device), GFP_KERNEL);
	int err;

	if (!device)
		return ERR_PTR(-ENOMEM);
	device->config = config;
	spin_lock_init(&device->lock);
	ssdemu_timer_setup(&device->timer, ssdemu_timer_expired);
	device->timer_ns = SSD_NEVER;

	err = device->index = ida_alloc_max(&indexes, DEVICES_MAX - 1, GFP_KERNEL);
	if (err < 0)
		goto free_device;
	err = create_drive(device, profile, error) ?: alloc_tag_set(device, &profile->settings);
	if (err)
		goto free_drive;
	err = alloc_disk(device, &profile->settings);
	if (err)
		goto free_tag_set;
	/* Last, because it may lengthen the user's file. */
	err = ssdemu_open_data(device, error);
	if (err)
		goto put_disk;
	return device;

put_disk:
	put_disk(device->disk);
free_tag_set:
	blk_mq_free_tag_set(&device->tag_set);
free_drive:
	vfree(device->drive);
	ida_free(&indexes, device->index);
free_device:
	kfree(device);
	return ERR_PTR(err);
}

int ssdemu_add_device(struct ssdemu_device *device)
{
	int err;

	ssd_drive_start(device->drive, ktime_get_ns());
	err = device_add_disk(NULL, device->disk, ssdemu_disk_groups);
	if (err)
		return err;
	ssdemu_add_hwmon(device);
	ssdemu_add_debugfs(device);
	return 0;
}

/* Lets nobody open the disk any more, unless somebody has it open now. */
int ssdemu_close_device(struct ssdemu_device *device)
{
	mutex_lock(&device->disk->open_mutex);
	device->closing = !disk_openers(device->disk);
	mutex_unlock(&device->disk->open_mutex);
	return device->closing ? 0 : -EBUSY;
}

void ssdemu_destroy_device(struct ssdemu_device *device)
{
	ssdemu_remove_hwmon(device);
	/* This waits for every request, so the timer and the workers must outlast it. */
	if (disk_live(device->disk))
		del_gendisk(device->disk);
	debugfs_remove(device->debugfs);
	/* The timer can queue work, for a power cut; no worker starts the timer. */
	hrtimer_cancel(&device->timer);
	ssdemu_close_data(device);
	put_disk(device->disk);
	blk_mq_free_tag_set(&device->tag_set);
	vfree(device->drive);
	ida_free(&indexes, device->index);
	kfree(device);
}
