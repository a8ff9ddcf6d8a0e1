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
INSERT INTO "studies" VALUES(1,'study-fe4a6ee22a900889');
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
INSERT INTO "study_system_attributes" VALUES(1,1,'study:metric_names','["energy_per_query_j", "balanced_accuracy"]');
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_user_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_user_attributes" VALUES(1,1,'archsim','{"format_version": 2, "data": "957167589cca74f2", "platforms": {"cortex-a53": "8deb3c0218c68592"}, "objectives": ["energy_per_query_j", "balanced_accuracy"], "built_ins": 2}');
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
INSERT INTO "trial_params" VALUES(2,1,'algorithm.features',4.0,'{"name": "IntDistribution", "attributes": {"log": false, "step": 1, "low": 2, "high": 4}}');
INSERT INTO "trial_params" VALUES(3,2,'algorithm',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": ["lookhd"]}}');
INSERT INTO "trial_params" VALUES(4,2,'algorithm.features',2.0,'{"name": "IntDistribution", "attributes": {"log": false, "step": 1, "low": 2, "high": 4}}');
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
INSERT INTO "trial_user_attributes" VALUES(2,1,'setting','["lookhd", {"algorithm.features": 4}]');
INSERT INTO "trial_user_attributes" VALUES(3,2,'sampler','"gp"');
INSERT INTO "trial_user_attributes" VALUES(4,2,'setting','["lookhd", {"algorithm.features": 2}]');
INSERT INTO "trial_user_attributes" VALUES(5,1,'result','{"algorithm": {"name": "lookhd", "family": "lookhd", "description": "LookHD with centred queries, a margin and a decaying step", "seed": 0, "input_bits": 8, "features": null, "statistics": null, "sample_bits": null, "scaling": "feature", "outliers": "clip", "dim": 32, "model_bits": 8, "epochs": 1, "patience": 0, "batch": 32, "margin": 0.25, "learning_rate": 0.06, "decay_epochs": 3, "fold_bits": null, "levels": 4, "quantizer": "equalized", "edges": "feature", "centre": true, "chunk": 5, "classes_per_vector": 12, "decorrelate": false}, "training_key": "6997a80d8e7cd35d", "record": {"learned": {"validation": 1.0, "test": 0.9333333333333333, "majority": 0.3333333333333333, "model_bytes": 44, "class_rows": [14, 14, 14], "layers": [], "front": null, "balanced_validation": 1.0, "balanced": 0.9333333333333332, "folds": {"test": [1.0, 0.8666666666666667], "validation": [1.0, 1.0], "balanced_validation": [1.0, 1.0], "rows": 60, "split_test": 1.0}}, "offers": {"48c7d4bb2b1ff1af": {"designs": [{"hardware": {"inference": {"encoder": "table", "batch": 12}}, "metrics": {"energy_per_query_j": 2.578485960334227e-07, "latency_s": 2.4464298873290626e-06, "throughput_per_s": 4905106.850661162, "power_w": 1.264774914836904}, "energy_ranges_j": {"energy_per_query_j": {"total": [1.3353011204624958e-07, 4.981950987545999e-07]}}}], "misfit": null, "error": null}}, "error": null}}');
INSERT INTO "trial_user_attributes" VALUES(6,2,'result','{"algorithm": {"name": "lookhd", "family": "lookhd", "description": "LookHD with centred queries, a margin and a decaying step", "seed": 0, "input_bits": 8, "features": 2, "statistics": null, "sample_bits": null, "scaling": "feature", "outliers": "clip", "dim": 32, "model_bits": 8, "epochs": 1, "patience": 0, "batch": 32, "margin": 0.25, "learning_rate": 0.06, "decay_epochs": 3, "fold_bits": null, "levels": 4, "quantizer": "equalized", "edges": "feature", "centre": true, "chunk": 5, "classes_per_vector": 12, "decorrelate": false}, "training_key": "c506c84d8bd61787", "record": {"learned": {"validation": 0.8333333333333333, "test": 0.9666666666666667, "majority": 0.3333333333333333, "model_bytes": 44, "class_rows": [14, 14, 14], "layers": [], "front": null, "balanced_validation": 0.8333333333333333, "balanced": 0.9666666666666667, "folds": {"test": [0.9666666666666667, 0.9666666666666667], "validation": [1.0, 0.6666666666666666], "balanced_validation": [1.0, 0.6666666666666666], "rows": 60, "split_test": 1.0}}, "offers": {"48c7d4bb2b1ff1af": {"designs": [{"hardware": {"inference": {"encoder": "table", "batch": 12}}, "metrics": {"energy_per_query_j": 2.5392892467118707e-07, "latency_s": 2.4163870962246146e-06, "throughput_per_s": 4966091.740329565, "power_w": 1.2610343354403504}, "energy_ranges_j": {"energy_per_query_j": {"total": [1.3151032254955055e-07, 4.905835805293375e-07]}}}], "misfit": null, "error": null}}, "error": null}}');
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
INSERT INTO "trial_values" VALUES(1,1,0,2.57848596033422687795e-07,'FINITE');
INSERT INTO "trial_values" VALUES(2,1,1,1.0,'FINITE');
INSERT INTO "trial_values" VALUES(3,2,0,2.53928924671187066929e-07,'FINITE');
INSERT INTO "trial_values" VALUES(4,2,1,8.33333333333333259318e-01,'FINITE');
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
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2026-12-26 21:30:18.708124','2026-12-26 21:30:20.041694');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2026-12-26 21:30:18.849751','2026-12-26 21:30:20.142983');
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
