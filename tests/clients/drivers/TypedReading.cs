using System;
using System.Collections;
using System.Linq;
using Tiltyard;
using Tiltyard.Protocol;

static class TypedReading
{
    // Rebuilds JSON from typed properties alone. A field that has no property is lost.
    public static JsonValue Rebuild(object value)
    {
        if (value is string text) return text;
        if (value is bool flag) return flag;
        if (value is long || value is double) return Convert.ToDouble(value);
        if (value is JsonValue json)
            return json.GetType() == typeof(JsonValue) || json.GetType() == typeof(FrameData) ? json : RebuildObject(json);
        var items = ((IEnumerable)value).Cast<object>();
        if (value.GetType().GetProperty("Keys") == null) return JsonValue.List(items.Select(Rebuild));
        return items.Aggregate(
            JsonValue.EmptyObject, (map, pair) => map.With((string)Get(pair, "Key"), Rebuild(Get(pair, "Value"))));
    }

    static JsonValue RebuildObject(JsonValue json)
    {
        var rebuilt = JsonValue.EmptyObject;
        foreach (var property in json.GetType().GetProperties().Where(one => one.DeclaringType != typeof(JsonValue)))
        {
            // It is read even if it is missing, which must not throw.
            var value = property.GetValue(json);
            var field = char.ToLowerInvariant(property.Name[0]) + property.Name.Substring(1);
            if (json[field].Exists) rebuilt = rebuilt.With(field, Rebuild(value));
        }
        return rebuilt;
    }

    static object Get(object pair, string property) => pair.GetType().GetProperty(property).GetValue(pair);
}
