"""Checks a PRISM model soundly with Storm: ENGINE FILE CONSTANTS PROPERTY... The last line printed is JSON."""

import json
import sys

import stormpy

engine_name, file, constants, *texts = sys.argv[1:]
program = stormpy.parse_prism_program(file, prism_compatibility=True)
properties = [each for text in texts for each in stormpy.parse_properties(text, program)]
program, properties = stormpy.instantiate_constants(program, constants, properties)
engine, settings = stormpy.Engine(engine_name), stormpy.environments.sound()
settings.dd().sylvan().number_of_threads = 1
options = {} if engine_name == "sparse" else {"environment": settings}
model = stormpy.build_model[float](program, properties, engine=engine, **options)
ranges = []
for each in properties:
    result = stormpy.model_checking(model, each, only_initial_states=True, engine=engine, environment=settings)
    stormpy.filter_initial_states(result, model)
    ends = [result.forall_true()] * 2 if result.is_qualitative() else [result.get_min(), result.get_max()]
    ranges.append(list(map(float, ends)))
print(f"\n{json.dumps(ranges)}")
