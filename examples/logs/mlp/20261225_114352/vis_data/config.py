default_hooks = dict(
    checkpoint=dict(by_epoch=True, interval=1, type='CheckpointHook'),
    logger=dict(interval=5, log_metric_by_epoch=True, type='LoggerHook'))
log_processor = dict(by_epoch=True)
model = dict(hidden=16, type='Classifier')
optim_wrapper = dict(
    accumulative_counts=2, optimizer=dict(lr=0.1, momentum=0.9, type='SGD'))
randomness = dict(seed=0)
resume = False
train_cfg = dict(by_epoch=True, max_epochs=4, val_interval=1)
train_dataloader = dict(
    batch_size=16,
    collate_fn=dict(type='default_collate'),
    dataset=dict(size=352, type='Points'),
    sampler=dict(shuffle=True, type='DefaultSampler'))
val_cfg = dict()
val_dataloader = dict(
    batch_size=16,
    collate_fn=dict(type='default_collate'),
    dataset=dict(size=96, type='Points'),
    sampler=dict(shuffle=True, type='DefaultSampler'))
val_evaluator = dict(type='Accuracy')
visualizer = dict(
    type='Visualizer',
    vis_backends=[
        dict(type='LocalVisBackend'),
        dict(type='TensorboardVisBackend'),
        dict(
            tracking_uri='file:///project/mlruns',
            type='MLflowVisBackend'),
    ])
work_dir = 'mlp'
