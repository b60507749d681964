"""The art of packs."""

from starlette.responses import Response

from tiltyard_content.images import MEDIA_TYPES, BadImage, Image, read_image
from tiltyard_protocol.bodies import ImageNames, ImageUpload
from tiltyard_server.api.http.request import ApiRequest
from tiltyard_server.api.http.responses import IMAGE_HEADERS
from tiltyard_server.api.http.routing import API, Access, RouteTable
from tiltyard_server.packs.images import load_image, save_images
from tiltyard_server.packs.revisions import invalid_content

IMAGES = f"{API}/content/images"

routes = RouteTable()


@routes.add("GET", f"{IMAGES}/{{image}}", "An image of any revision", Access.ANYONE, response=bytes)
async def serve_image(request: ApiRequest) -> Response:
    name = request.path_parameter("image")
    data = await load_image(request.node.store, name)
    return Response(data, headers=IMAGE_HEADERS, media_type=MEDIA_TYPES[name.partition(".")[2]])


@routes.add("POST", IMAGES, "Store images for a pack that is published later", Access.ADMIN, body=ImageUpload)
async def upload_images(request: ApiRequest) -> ImageNames:
    node = request.node
    body = await request.body(ImageUpload, node.settings.limits.pack_bytes)
    images = await node.jobs.run_in_thread(_read_images, body.files)
    await save_images(node.store, dict(images.values()))
    return ImageNames({path: image.name for path, image in images.items()})


def _read_images(files: dict[str, bytes]) -> dict[str, Image]:
    images, faults = {}, []
    for path, data in files.items():
        try:
            images[path] = read_image(data)
        except BadImage as error:
            faults.append(f"{path!r} {error}")
    if faults:
        raise invalid_content(faults)
    return images
