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
INSERT INTO "studies" VALUES(1,'study-f026a582cdfefb73');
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
INSERT INTO "study_user_attributes" VALUES(1,1,'archsim','{"format_version": 5, "data": "26287c7067e52da0", "revision": 2, "platforms": {"kc705": "f54fbd970ee07702"}, "objectives": ["energy_per_query_j", "validation_accuracy"]}');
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
INSERT INTO "trial_params" VALUES(1,1,'algorithm',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["lookhd"]}}');
INSERT INTO "trial_params" VALUES(2,1,'algorithm.dim',64.0,'{"name": "IntDistribution", "attributes": {"log": false, "step": 1, "low": 16, "high": 64}}');
INSERT INTO "trial_params" VALUES(3,2,'algorithm',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["lookhd"]}}');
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
INSERT INTO "trial_user_attributes" VALUES(2,1,'setting','["lookhd", {"algorithm.dim": 64}]');
INSERT INTO "trial_user_attributes" VALUES(3,2,'sampler','"gp"');
INSERT INTO "trial_user_attributes" VALUES(4,2,'setting','["lookhd", {"algorithm.dim": 16}]');
INSERT INTO "trial_user_attributes" VALUES(5,1,'result','{"algorithm": {"name": "lookhd", "family": "lookhd", "description": "LookHD with learned keys, centred queries, a margin and a decaying step", "seed": 0, "input_bits": 8, "features": null, "statistics": null, "sample_bits": null, "bit_error_rate": 0.0, "protect_offsets": true, "scaling": "feature", "outliers": "clip", "learning_rule": "paper", "epochs": 1, "batch": 32, "learning_rate": 0.06, "epoch_rows": 0, "dropout": null, "dim": 64, "model_bits": 8, "patience": 0, "retraining": "guarded", "margin": 0.25, "decay_epochs": 3, "fold_bits": null, "levels": 4, "quantizer": "kmeans", "edges": "feature", "level_flips": "fresh", "centre": true, "chunk": 5, "classes_per_vector": 12, "class_keys": "learned", "decorrelate": false}, "training_key": "5c67cca2ccc0e8a6", "record": {"learned": {"accuracy": {"validation": 1.0, "test": 1.0, "majority": 0.3333333333333333, "validation_by_epoch": [1.0, 1.0], "uncompressed_test": null, "confusion": null, "balanced": 1.0, "balanced_validation": 1.0, "recall_by_class": null, "by_group": null, "folds": null, "agreement": null, "original_test": null}, "model_bytes": 180, "class_rows": [14, 14, 14], "layers": [], "front": null, "flips": 0.4867724867724868, "updates": null}, "offers": {"a740d89bfc041982": {"designs": [{"hardware": {"inference": {"encoder": "direct", "accumulators": "lut", "encode_window": 16, "chunk_lanes": 1, "window": 16, "input_lanes": 4, "fifo_depth": 8, "clock_mhz": 200.0}}, "metrics": {"energy_per_query_j": 1.1700814851132276e-08, "latency_s": 1.25e-07, "throughput_per_s": 34782608.69565217, "power_w": 0.4069848643872096, "average_power_w": 0.4069848643872096, "busy_share": 1.0, "lut": 1516.0, "ff": 1698.0, "dsp": 16.0, "bram36": 0.0, "chip_share": 0.01904761904761905}, "energy_ranges_j": {"energy_per_query_j": {"static": [3.491071428571429e-09, 6.842499999999999e-09], "clock": [1.3834103448275863e-09, 1.1634481000000001e-08], "logic": [2.783189141835432e-10, 2.3406620682835986e-09], "dsp": [1.0924137931034483e-10, 9.187199999999999e-10], "bram": [0.0, 0.0], "dram": [0.0, 0.0], "input": [8.387499999999999e-10, 3.3549999999999997e-09], "idle": [0.0, 0.0]}}}], "misfit": null, "error": null}}, "error": null}}');
INSERT INTO "trial_user_attributes" VALUES(6,2,'result','{"algorithm": {"name": "lookhd", "family": "lookhd", "description": "LookHD with learned keys, centred queries, a margin and a decaying step", "seed": 0, "input_bits": 8, "features": null, "statistics": null, "sample_bits": null, "bit_error_rate": 0.0, "protect_offsets": true, "scaling": "feature", "outliers": "clip", "learning_rule": "paper", "epochs": 1, "batch": 32, "learning_rate": 0.06, "epoch_rows": 0, "dropout": null, "dim": 16, "model_bits": 8, "patience": 0, "retraining": "guarded", "margin": 0.25, "decay_epochs": 3, "fold_bits": null, "levels": 4, "quantizer": "kmeans", "edges": "feature", "level_flips": "fresh", "centre": true, "chunk": 5, "classes_per_vector": 12, "class_keys": "learned", "decorrelate": false}, "training_key": "22d49b377ae6abe1", "record": {"learned": {"accuracy": {"validation": 1.0, "test": 1.0, "majority": 0.3333333333333333, "validation_by_epoch": [1.0, 1.0], "uncompressed_test": null, "confusion": null, "balanced": 1.0, "balanced_validation": 1.0, "recall_by_class": null, "by_group": null, "folds": null, "agreement": null, "original_test": null}, "model_bytes": 54, "class_rows": [14, 14, 14], "layers": [], "front": null, "flips": 0.4867724867724868, "updates": null}, "offers": {"a740d89bfc041982": {"designs": [{"hardware": {"inference": {"encoder": "direct", "accumulators": "lut", "encode_window": 4, "chunk_lanes": 1, "window": 4, "input_lanes": 4, "fifo_depth": 8, "clock_mhz": 200.0}}, "metrics": {"energy_per_query_j": 1.005932012046561e-08, "latency_s": 1.15e-07, "throughput_per_s": 35820895.522388056, "power_w": 0.3603338550614546, "average_power_w": 0.3603338550614546, "busy_share": 1.0, "lut": 615.0, "ff": 654.0, "dsp": 4.0, "bram36": 0.0, "chip_share": 0.004761904761904762}, "energy_ranges_j": {"energy_per_query_j": {"static": [3.3898809523809535e-09, 6.644166666666668e-09], "clock": [1.1504747126436783e-09, 9.675492333333333e-09], "logic": [9.037130590768108e-11, 7.600226826835979e-10], "dsp": [2.7310344827586208e-11, 2.2967999999999998e-10], "bram": [0.0, 0.0], "dram": [0.0, 0.0], "input": [8.179166666666667e-10, 3.271666666666667e-09], "idle": [0.0, 0.0]}}}], "misfit": null, "error": null}}, "error": null}}');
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
INSERT INTO "trial_values" VALUES(1,1,0,1.17008148511322759865e-08,'FINITE');
INSERT INTO "trial_values" VALUES(2,1,1,1.0,'FINITE');
INSERT INTO "trial_values" VALUES(3,2,0,1.00593201204656101195e-08,'FINITE');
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
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2026-12-31 09:25:19.895799','2026-12-31 09:25:20.138167');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2026-12-31 09:25:19.957427','2026-12-31 09:25:20.256523');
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
