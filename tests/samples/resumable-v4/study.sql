BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('v3.2.0.a');
CREATE TABLE studies (
	study_id INTEGER NOT NULL, 
	study_name VARCHAR(512) NOT NULL, 
	PRIMARY KEY (study_id)
);
INSERT INTO "studies" VALUES(1,'study-ed73833e646e16bc');
CREATE TABLE study_directions (
	study_direction_id INTEGER NOT NULL, 
	direction VARCHAR(8) NOT NULL, 
	study_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	PRIMARY KEY (study_direction_id), 
	UNIQUE (study_id, objective), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_directions" VALUES(1,'MINIMIZE',1,0);
INSERT INTO "study_directions" VALUES(2,'MAXIMIZE',1,1);
CREATE TABLE study_system_attributes (
	study_system_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_system_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_system_attributes" VALUES(1,1,'study:metric_names','["energy_per_query_j", "validation_accuracy"]');
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_user_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_user_attributes" VALUES(1,1,'archsim','{"format_version": 4, "data": "26287c7067e52da0", "revision": 2, "platforms": {"cortex-a53": "587ffae9e8b56f0b"}, "objectives": ["energy_per_query_j", "validation_accuracy"]}');
INSERT INTO "study_user_attributes" VALUES(2,1,'constraints','{}');
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	PRIMARY KEY (trial_heartbeat_id), 
	UNIQUE (trial_id), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_intermediate_values (
	trial_intermediate_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	intermediate_value FLOAT, 
	intermediate_value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_intermediate_value_id), 
	UNIQUE (trial_id, step), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_params (
	param_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	param_name VARCHAR(512), 
	param_value FLOAT, 
	distribution_json TEXT, 
	PRIMARY KEY (param_id), 
	UNIQUE (trial_id, param_name), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_params" VALUES(1,1,'algorithm',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["lookhd-trained"]}}');
INSERT INTO "trial_params" VALUES(2,1,'algorithm.dim',64.0,'{"name": "IntDistribution", "attributes": {"log": false, "step": 1, "low": 16, "high": 64}}');
INSERT INTO "trial_params" VALUES(3,2,'algorithm',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["lookhd-trained"]}}');
INSERT INTO "trial_params" VALUES(4,2,'algorithm.dim',16.0,'{"name": "IntDistribution", "attributes": {"log": false, "step": 1, "low": 16, "high": 64}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_system_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_user_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'sampler','"gp"');
INSERT INTO "trial_user_attributes" VALUES(2,1,'setting','["lookhd-trained", {"algorithm.dim": 64}]');
INSERT INTO "trial_user_attributes" VALUES(3,2,'sampler','"gp"');
INSERT INTO "trial_user_attributes" VALUES(4,2,'setting','["lookhd-trained", {"algorithm.dim": 16}]');
INSERT INTO "trial_user_attributes" VALUES(5,1,'result','{"algorithm": {"name": "lookhd-trained", "family": "lookhd", "description": "LookHD''s hardware, with its levels, positions, keys and model trained by gradient on the host", "seed": 0, "input_bits": 8, "features": null, "statistics": null, "sample_bits": null, "bit_error_rate": 0.0, "protect_offsets": true, "scaling": "feature", "outliers": "clip", "learning_rule": "gradient", "epochs": 1, "batch": 256, "learning_rate": 0.03, "epoch_rows": 4000, "dropout": null, "dim": 64, "model_bits": 8, "patience": 0, "retraining": "guarded", "margin": 0.0, "decay_epochs": 0, "fold_bits": null, "levels": 4, "quantizer": "kmeans", "edges": "feature", "level_flips": "fresh", "centre": true, "chunk": 3, "classes_per_vector": 1000, "class_keys": "learned", "decorrelate": true}, "training_key": "9548a04b71c43232", "record": {"learned": {"accuracy": {"validation": 1.0, "test": 1.0, "majority": 0.3333333333333333, "validation_by_epoch": [0.5, 1.0], "uncompressed_test": null, "confusion": null, "balanced": 1.0, "balanced_validation": 1.0, "recall_by_class": null, "by_group": null, "folds": null, "agreement": null, "original_test": null}, "model_bytes": 188, "class_rows": [14, 14, 14], "layers": [], "front": null, "flips": 0.4867724867724868, "updates": null}, "offers": {"e1653e009b127041": {"designs": [{"hardware": {"inference": {"encoder": "table", "batch": 4}}, "metrics": {"energy_per_query_j": 5.216675663399361e-07, "latency_s": 2.730486207653749e-06, "throughput_per_s": 2130886.6500540706, "power_w": 1.1116144528799663, "average_power_w": 1.1116144528799663, "busy_share": 1.0}, "energy_ranges_j": {"energy_per_query_j": {"static": [9.385764371602078e-08, 3.754305748640831e-07], "active": [1.7281698889889187e-07, 6.238693299249996e-07], "memory": [6.4e-10, 2.56e-09], "input": [2.16e-09, 8.64e-09], "idle": [0.0, 0.0]}}}], "misfit": null, "error": null}}, "error": null}}');
INSERT INTO "trial_user_attributes" VALUES(6,2,'result','{"algorithm": {"name": "lookhd-trained", "family": "lookhd", "description": "LookHD''s hardware, with its levels, positions, keys and model trained by gradient on the host", "seed": 0, "input_bits": 8, "features": null, "statistics": null, "sample_bits": null, "bit_error_rate": 0.0, "protect_offsets": true, "scaling": "feature", "outliers": "clip", "learning_rule": "gradient", "epochs": 1, "batch": 256, "learning_rate": 0.03, "epoch_rows": 4000, "dropout": null, "dim": 16, "model_bits": 8, "patience": 0, "retraining": "guarded", "margin": 0.0, "decay_epochs": 0, "fold_bits": null, "levels": 4, "quantizer": "kmeans", "edges": "feature", "level_flips": "fresh", "centre": true, "chunk": 3, "classes_per_vector": 1000, "class_keys": "learned", "decorrelate": true}, "training_key": "f808e32719cada15", "record": {"learned": {"accuracy": {"validation": 1.0, "test": 1.0, "majority": 0.3333333333333333, "validation_by_epoch": [0.3333333333333333, 1.0], "uncompressed_test": null, "confusion": null, "balanced": 1.0, "balanced_validation": 1.0, "recall_by_class": null, "by_group": null, "folds": null, "agreement": null, "original_test": null}, "model_bytes": 56, "class_rows": [14, 14, 14], "layers": [], "front": null, "flips": 0.4867724867724868, "updates": null}, "offers": {"e1653e009b127041": {"designs": [{"hardware": {"inference": {"encoder": "table", "batch": 4}}, "metrics": {"energy_per_query_j": 3.6964554470239626e-07, "latency_s": 2.1108741386882316e-06, "throughput_per_s": 2569112.256869777, "power_w": 0.9496608995922314, "average_power_w": 0.9496608995922314, "busy_share": 1.0}, "energy_ranges_j": {"energy_per_query_j": {"static": [7.784790231147053e-08, 3.113916092458821e-07], "active": [1.0965775793655538e-07, 3.9586450615096487e-07], "memory": [6.4e-10, 2.56e-09], "input": [2.16e-09, 8.64e-09], "idle": [0.0, 0.0]}}}], "misfit": null, "error": null}}, "error": null}}');
CREATE TABLE trial_values (
	trial_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	value FLOAT, 
	value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_value_id), 
	UNIQUE (trial_id, objective), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_values" VALUES(1,1,0,5.21667566339936129892e-07,'FINITE');
INSERT INTO "trial_values" VALUES(2,1,1,1.0,'FINITE');
INSERT INTO "trial_values" VALUES(3,2,0,3.69645544702396261667e-07,'FINITE');
INSERT INTO "trial_values" VALUES(4,2,1,1.0,'FINITE');
CREATE TABLE trials (
	trial_id INTEGER NOT NULL, 
	number INTEGER, 
	study_id INTEGER, 
	state VARCHAR(8) NOT NULL, 
	datetime_start DATETIME, 
	datetime_complete DATETIME, 
	PRIMARY KEY (trial_id), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2026-12-31 07:30:00.666467','2026-12-31 07:30:00.930772');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2026-12-31 07:30:00.772137','2026-12-31 07:30:01.010965');
CREATE TABLE version_info (
	version_info_id INTEGER NOT NULL, 
	schema_version INTEGER, 
	library_version VARCHAR(256), 
	PRIMARY KEY (version_info_id), 
	CHECK (version_info_id=1)
);
INSERT INTO "version_info" VALUES(1,12,'5.1.0');
CREATE UNIQUE INDEX ix_studies_study_name ON studies (study_name);
CREATE INDEX ix_trials_study_id ON trials (study_id);
COMMIT;
