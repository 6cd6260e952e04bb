// SPDX-License-Identifier: GPL-2.0-or-later
/* /sys/kernel/config/ssdemu: a folder for each drive. docs/module.md lists its files. */
#include <linux/module.h>
#include <linux/slab.h>

#include "driver.h"

static struct configfs_subsystem subsystem;

static const struct ssdemu_store_type *const store_types[] = { &ssdemu_ram_store,
							       &ssdemu_file_store,
							       &ssdemu_no_store };

static struct ssdemu_config *to_config(struct config_item *item)
{
	return container_of(to_config_group(item), struct ssdemu_config, group);
}

static ssize_t show_locked(struct config_item *item, char *page,
			   int (*show)(const struct ssdemu_config *, char *))
{
	struct ssdemu_config *config = to_config(item);
	int length;

	mutex_lock(&config->mutex);
	length = show(config, page);
	mutex_unlock(&config->mutex);
	return length;
}

static ssize_t store_locked(struct config_item *item, const char *page, size_t count, bool live,
			    int (*store)(struct ssdemu_config *, char *))
{
	struct ssdemu_config *config = to_config(item);
	char *text = kstrndup(page, count, GFP_KERNEL);
	int err;

	if (!text)
		return -ENOMEM;
	mutex_lock(&config->mutex);
	config->error.text[0] = '\0';
	err = config->device && !live ? -EBUSY : store(config, strim(text));
	mutex_unlock(&config->mutex);
	kfree(text);
	return err ?: (ssize_t)count;
}

#define SHOW(name)                                                       \
	static ssize_t name##_show(struct config_item *item, char *page) \
	{                                                                \
		return show_locked(item, page, print_##name);            \
	}

#define READ_ONLY(name) \
	SHOW(name)      \
	CONFIGFS_ATTR_RO(, name)

#define WRITABLE(name, live)                                                                  \
	SHOW(name)                                                                            \
	static ssize_t name##_store(struct config_item *item, const char *page, size_t count) \
	{                                                                                     \
		return store_locked(item, page, count, live, parse_##name);                   \
	}                                                                                     \
	CONFIGFS_ATTR(, name)

static int replace_text(char **field, const char *text)
{
	char *copy = *text ? kstrdup(text, GFP_KERNEL) : NULL;

	if (*text && !copy)
		return -ENOMEM;
	kfree(*field);
	*field = copy;
	return 0;
}

static int print_model(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%s\n", config->model ?: "");
}

static int parse_model(struct ssdemu_config *config, char *text)
{
	return replace_text(&config->model, text);
}
WRITABLE(model, false);

static int print_set(const struct ssdemu_config *config, char *page)
{
	int length = 0;

	for (size_t i = 0; i < ssd_key_count; i++)
		if (config->overrides[i])
			length += scnprintf(page + length, PAGE_SIZE - length, "%s=%s\n",
					    ssd_keys[i].name, config->overrides[i]);
	return length;
}

static int parse_set(struct ssdemu_config *config, char *text)
{
	int err = 0;

	while (text && !err)
		err = ssdemu_config_set(config, strsep(&text, "\n"));
	return err;
}
WRITABLE(set, true);

static int print_store(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%s\n", config->store.type->name);
}

static int parse_store(struct ssdemu_config *config, char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(store_types); i++) {
		if (!strcmp(text, store_types[i]->name)) {
			config->store.type = store_types[i];
			return 0;
		}
	}
	return ssdemu_error(&config->error, -EINVAL, "store is ram, file or none");
}
WRITABLE(store, false);

static int print_file(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%s\n", config->store.path ?: "");
}

/* Whoever names a file wants the data kept there. */
static int parse_file(struct ssdemu_config *config, char *text)
{
	config->store.type = *text ? &ssdemu_file_store : &ssdemu_ram_store;
	return replace_text(&config->store.path, text);
}
WRITABLE(file, false);

static int print_file_sync(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%d\n", config->store.sync);
}

static int parse_file_sync(struct ssdemu_config *config, char *text)
{
	return kstrtobool(text, &config->store.sync);
}
WRITABLE(file_sync, false);

static int print_ram_limit_mb(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%u\n", config->store.ram_limit_mb);
}

static int parse_ram_limit_mb(struct ssdemu_config *config, char *text)
{
	return kstrtouint(text, 10, &config->store.ram_limit_mb);
}
WRITABLE(ram_limit_mb, false);

static int print_poll_queues(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%u\n", config->poll_queues);
}

static int parse_poll_queues(struct ssdemu_config *config, char *text)
{
	unsigned int count;

	if (kstrtouint(text, 10, &count) || count > POLL_QUEUES_MAX)
		return ssdemu_error(&config->error, -EINVAL, "poll_queues is 0 to %d",
				    POLL_QUEUES_MAX);
	config->poll_queues = count;
	return 0;
}
WRITABLE(poll_queues, false);

static int print_power(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%d\n", !!config->device);
}

/* rmdir cannot be refused once it has begun, so a drive that is on pins its folder. */
static int parse_power(struct ssdemu_config *config, char *text)
{
	struct config_item *item = &config->group.cg_item;
	bool on, pins = !config->from_parameter;
	int err = kstrtobool(text, &on);

	if (err || on == !!config->device)
		return err;
	if (on) {
		err = pins ? configfs_depend_item_unlocked(&subsystem, item) : 0;
		if (err)
			return err;
		err = ssdemu_config_prepare(config) ?: ssdemu_config_publish(config);
	} else {
		err = ssdemu_config_power_off(config);
	}
	if (pins && !config->device)
		configfs_undepend_item(item);
	return err;
}
WRITABLE(power, true);

static int print_fault(const struct ssdemu_config *config, char *page)
{
	struct ssd_status status = {};
	char kinds[SSD_VALUE_MAX];

	if (config->device)
		ssdemu_get_status(config->device, &status);
	ssd_format_faults(&status, kinds);
	return scnprintf(page, PAGE_SIZE, "%s\n", kinds);
}

static int parse_fault(struct ssdemu_config *config, char *text)
{
	if (!config->device)
		return ssdemu_error(&config->error, -ENODEV, "the drive is not switched on");
	return ssdemu_inject(config->device, text, &config->error) ? 0 : -EINVAL;
}
WRITABLE(fault, true);

static int print_disk(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%s\n",
			 config->device ? config->device->disk->disk_name : "");
}
READ_ONLY(disk);

static int print_error(const struct ssdemu_config *config, char *page)
{
	return scnprintf(page, PAGE_SIZE, "%s\n", config->error.text);
}
READ_ONLY(error);

static struct configfs_attribute *drive_attributes[] = {
	&attr_model,	 &attr_set,	     &attr_store,	&attr_file,
	&attr_file_sync, &attr_ram_limit_mb, &attr_poll_queues, &attr_power,
	&attr_fault,	 &attr_disk,	     &attr_error,	NULL,
};

static void release_drive(struct config_item *item)
{
	/* The parameters' drives belong to main.c. */
	if (!to_config(item)->from_parameter)
		ssdemu_config_free(to_config(item));
}

static struct configfs_item_operations drive_operations = { .release = release_drive };

static const struct config_item_type drive_type = {
	.ct_owner = THIS_MODULE,
	.ct_item_ops = &drive_operations,
	.ct_attrs = drive_attributes,
};

static struct config_group *make_drive(struct config_group *parent, const char *name)
{
	struct ssdemu_config *config = ssdemu_config_alloc();

	if (!config)
		return ERR_PTR(-ENOMEM);
	config_group_init_type_name(&config->group, name, &drive_type);
	return &config->group;
}

static struct configfs_group_operations root_operations = { .make_group = make_drive };

static const struct config_item_type root_type = {
	.ct_owner = THIS_MODULE,
	.ct_group_ops = &root_operations,
};

/* Gives a drive that is on already a folder, named after its disk. */
int ssdemu_configfs_add(struct ssdemu_config *config)
{
	config_group_init_type_name(&config->group, config->device->disk->disk_name, &drive_type);
	return configfs_register_group(&subsystem.su_group, &config->group);
}

int ssdemu_configfs_register(void)
{
	config_group_init_type_name(&subsystem.su_group, KBUILD_MODNAME, &root_type);
	mutex_init(&subsystem.su_mutex);
	return configfs_register_subsystem(&subsystem);
}

void ssdemu_configfs_unregister(void)
{
	configfs_unregister_subsystem(&subsystem);
}
